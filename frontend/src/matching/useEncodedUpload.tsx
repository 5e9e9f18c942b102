import { Button, Group, Modal, Stack } from "@mantine/core";
import { useState } from "react";
import { ApiError } from "../api/errors";
import { EncodingSelect } from "../ui/EncodingSelect";
import { notifyError } from "../ui/notify";
import { ErrorNotice } from "../ui/states";

/** Whether the file's bytes could not be made into text, which another encoding may mend. */
export const needsEncoding = (error: unknown) =>
  error instanceof ApiError && error.code === "bad_file";

/** Sends a spreadsheet, and asks for its encoding if that is refused. Render `dialog`. */
export function useEncodedUpload<Answer>(send: (file: File, encoding: string) => Promise<Answer>) {
  const [pending, setPending] = useState(false);
  const [asked, setAsked] = useState<{ error: Error; answer: (encoding?: string) => void }>();
  const [chosen, setChosen] = useState<string>();

  /** Gives nothing if the file was refused, which is then shown. */
  async function upload(file: File, encoding = ""): Promise<Answer | undefined> {
    setPending(true);
    try {
      return await send(file, encoding);
    } catch (error) {
      if (!needsEncoding(error)) return void notifyError(error as Error);
      const other = await new Promise<string | undefined>((answer) =>
        setAsked({ error: error as Error, answer }),
      );
      setAsked(undefined);
      return other ? await upload(file, other) : undefined;
    } finally {
      setPending(false);
    }
  }

  const dialog = asked && (
    <Modal opened title="Which encoding is the file in?" onClose={() => asked.answer()}>
      <Stack gap="sm">
        <ErrorNotice error={asked.error} />
        <EncodingSelect value={chosen} onChange={setChosen} />
        <Group justify="end">
          <Button disabled={!chosen} onClick={() => asked.answer(chosen)}>
            Read it again
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
  return { upload, pending, dialog };
}
