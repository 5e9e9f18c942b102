import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "../api/errors";
import { asDiagram, type Diagram } from "../document/types";
import { readDraft } from "./drafts";
import { Saver } from "./Saver";

const named = (name: string) => asDiagram({ name, nodes: [] });

/** A server whose connection can fail before or after a save takes effect, on cue. */
function setUp() {
  const revisions: Diagram[] = [named("first")];
  const line = { state: "up" as "up" | "down" | "answers lost" };
  const latest = () => ({
    revision: revisions.length,
    flaws: [],
    document: revisions.at(-1) as Diagram,
  });
  const server = {
    load: async () => latest(),
    async save(document: Diagram, revision: number) {
      if (line.state === "down") throw new ApiError(0, {});
      if (revision !== revisions.length) throw new ApiError(409, {});
      revisions.push(document);
      if (line.state === "answers lost") throw new ApiError(0, {});
      return latest();
    },
  };
  const troubles: string[] = [];
  const listener = {
    saved() {},
    troubled: ({ kind }: { kind: string }) => void troubles.push(kind),
  };
  const open = () => new Saver("m", revisions.length, latest().document, server, listener);
  return { open, line, troubles, revisions, names: () => revisions.map(({ name }) => name) };
}

beforeEach(() => {
  vi.useFakeTimers();
  localStorage.clear();
});
afterEach(() => void vi.useRealTimers());

test("a run of edits becomes one revision, and leaves no draft behind", async () => {
  const { open, names } = setUp();
  const saver = open();
  for (const name of ["a", "ab", "abc"]) {
    saver.changed(named(name));
    await vi.advanceTimersByTimeAsync(300);
  }
  expect(readDraft("m")?.document.name).toBe("abc");
  await vi.runAllTimersAsync();
  expect([names(), readDraft("m")]).toEqual([["first", "abc"], undefined]);
});

test("a flush covers an edit that is made while it is under way", async () => {
  const { open, names } = setUp();
  const saver = open();
  const idle = saver.flush();
  saver.changed(named("a"));
  const first = saver.flush();
  saver.changed(named("b"));
  const revision = await saver.flush();
  await Promise.all([idle, first]);
  expect(names()[revision - 1]).toBe("b");
});

test("a save whose answer was lost is no conflict, even after a reload", async () => {
  const { open, line, troubles, names } = setUp();
  const saver = open();
  line.state = "answers lost";
  saver.changed(named("a"));
  await saver.saveQuietly();
  line.state = "down";
  saver.changed(named("b"));
  await saver.close();

  line.state = "up";
  const [next, draft] = [open(), readDraft("m")];
  if (draft) next.resume(draft);
  await vi.runAllTimersAsync();
  expect(names()).toEqual(["first", "a", "b"]);
  expect(troubles).not.toContain("conflict");
  expect(readDraft("m")).toBeUndefined();
});

test("a conflict overwrites nothing and keeps the draft, until it is settled", async () => {
  const { open, revisions, troubles, names } = setUp();
  const saver = open();
  revisions.push(named("theirs"));
  saver.changed(named("mine"));
  await vi.runAllTimersAsync();
  expect([troubles, names(), readDraft("m")?.document.name]).toEqual([
    ["conflict"],
    ["first", "theirs"],
    "mine",
  ]);
  await expect(saver.flush()).rejects.toThrow(ApiError);
  await saver.overrule(2);
  expect(names()).toEqual(["first", "theirs", "mine"]);
});
