import type { Flaw, Schemas } from "./types";

type Body = Partial<Schemas["ApiError"]>;

/** A refused request, a failed job, or (with status 0) a server that did not answer. */
export class ApiError extends Error {
  readonly code: string;
  readonly node?: string;
  readonly flaws: Flaw[];

  constructor(
    readonly status: number,
    /** The whole answer, for the few errors that carry more than the common fields. */
    readonly body: unknown,
  ) {
    const { code, message, node, flaws }: Body = (typeof body === "object" && body) || {};
    super(message ?? `The server could not do that (HTTP ${status}). Try again in a moment.`);
    this.code = code ?? "server_error";
    this.node = node ?? undefined;
    this.flaws = flaws ?? [];
  }
}

/** Whether the same request may well succeed later: the server is away, or is restarting. */
export function isPassing(error: unknown): boolean {
  return error instanceof ApiError && [0, 502, 503, 504].includes(error.status);
}

/** Whether the thing was deleted, or is not shared with the user. */
export function isGone(error: unknown): boolean {
  return error instanceof ApiError && error.status === 404;
}

/** The complaint about one field of a form, to show beside that field. */
export function fieldError(error: Error | null, field: string): string | undefined {
  const flaws = error instanceof ApiError ? error.flaws.filter((flaw) => flaw.field === field) : [];
  return flaws.map((flaw) => flaw.message).join(" ") || undefined;
}
