/** Saving a file that the server exports. */

import { ok } from "../api/client";
import { download } from "../ui/download";
import { fileNameIn } from "./files";

/** Downloads the answer under the name that the server gave it, and returns its headers. */
export async function saveAnswer(
  request: Promise<{ data?: Blob; error?: unknown; response: Response }>,
  fallbackName: string,
): Promise<Headers> {
  const file = await ok(request);
  const { headers } = (await request).response;
  download(fileNameIn(headers.get("Content-Disposition")) ?? fallbackName, file);
  return headers;
}
