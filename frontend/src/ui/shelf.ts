import type { ModelSearch } from "../api/library";

/** The part of the library on show. It is kept in the address, so that it can be bookmarked. */
export type Shelf = Pick<ModelSearch, "scope" | "collection" | "tag"> & { bin?: "open" };

const KEYS = ["scope", "collection", "tag", "bin"];

export function readShelf(search: URLSearchParams): Shelf {
  return Object.fromEntries([...search].filter(([key]) => KEYS.includes(key)));
}

export function shelfAddress(shelf: Shelf): string {
  const search = new URLSearchParams(shelf as Record<string, string>).toString();
  return search ? `/library?${search}` : "/library";
}
