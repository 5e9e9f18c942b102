/** Brings one model's edits to the server, and keeps them in the browser until they are there. */

import { ApiError, isGone, isPassing } from "../api/errors";
import type { Flaw } from "../api/types";
import { sameDocument } from "../document/compare";
import type { Diagram, Document } from "../document/types";
import { dropDraft, type Edits, writeDraft } from "./drafts";

const DRAFT_PAUSE_MS = 200;
const SAVE_PAUSE_MS = 500;
const RETRY_MS = 2000;

export interface Receipt {
  revision: number;
  flaws: Flaw[];
}

export type Stored = Receipt & { document: Document };

export interface Server {
  load(): Promise<Stored>;
  save(document: Diagram, revision: number): Promise<Receipt>;
}

export type Trouble =
  | { kind: "offline" }
  | { kind: "gone" }
  | { kind: "refused"; message: string }
  | { kind: "conflict"; theirs: Stored };

export interface Listener {
  saved(receipt: Receipt, unsaved: boolean): void;
  troubled(trouble: Trouble, keptInBrowser: boolean): void;
}

export class Saver {
  private latest: Diagram;
  private unconfirmed?: Diagram;
  private sending?: Promise<number>;
  private conflict?: ApiError;
  private timers: ReturnType<typeof setTimeout>[] = [];
  private stopped = false;

  constructor(
    readonly draftKey: string,
    private revision: number,
    private saved: Diagram,
    private readonly server: Server,
    private readonly listener: Listener,
  ) {
    this.latest = saved;
  }

  /** Carry on from edits that an earlier visit could not save. */
  resume(draft: Edits) {
    this.revision = draft.revision;
    this.unconfirmed = draft.unconfirmed;
    this.changed(draft.document);
    this.keepDraft();
  }

  /** Whether the server is known to hold the latest edit. */
  get isSettled(): boolean {
    return this.latest === this.saved && !this.unconfirmed;
  }

  changed(document: Diagram) {
    this.latest = document;
    this.clearTimers();
    this.timers = [
      setTimeout(() => this.keepDraft(), DRAFT_PAUSE_MS),
      setTimeout(() => this.saveQuietly(), SAVE_PAUSE_MS),
    ];
  }

  /** Whether closing the page now would lose nothing. */
  keepDraft(): boolean {
    const { revision, latest: document, unconfirmed } = this;
    if (!this.isSettled) {
      const earlier = unconfirmed === document ? undefined : unconfirmed;
      return writeDraft(this.draftKey, { revision, document, unconfirmed: earlier });
    }
    dropDraft(this.draftKey);
    return true;
  }

  /** Save everything now, and give the revision that holds it. */
  flush(): Promise<number> {
    if (this.conflict) return Promise.reject(this.conflict);
    if (this.isSettled) return Promise.resolve(this.revision);
    this.sending ??= this.sendAll();
    return this.sending;
  }

  /** Failures reach the user through the listener. */
  async saveQuietly(): Promise<void> {
    await this.flush().catch(() => {});
  }

  /** Make a last attempt. Whatever fails stays in the browser as a draft. */
  close(): Promise<void> {
    this.stop();
    this.keepDraft();
    return this.saveQuietly();
  }

  /** Forget the unsaved edits, once they are safe elsewhere. */
  discard() {
    this.stop();
    this.latest = this.saved;
    this.unconfirmed = undefined;
    this.keepDraft();
  }

  /** End a conflict by saving after the other version's `revision`. */
  overrule(revision: number): Promise<number> {
    this.revision = revision;
    this.conflict = undefined;
    return this.flush();
  }

  private stop() {
    this.stopped = true;
    this.clearTimers();
  }

  private clearTimers() {
    this.timers.splice(0).forEach(clearTimeout);
  }

  private async sendAll(): Promise<number> {
    try {
      while (!this.isSettled) await this.send(this.latest);
      return this.revision;
    } catch (error) {
      if (isPassing(error)) {
        this.listener.troubled({ kind: "offline" }, this.keepDraft());
        this.clearTimers();
        if (!this.stopped) this.timers.push(setTimeout(() => this.saveQuietly(), RETRY_MS));
      } else if (isGone(error)) {
        this.listener.troubled({ kind: "gone" }, this.keepDraft());
      } else if (!this.conflict) {
        const { message } = error as Error;
        this.listener.troubled({ kind: "refused", message }, this.keepDraft());
      }
      throw error;
    } finally {
      this.sending = undefined;
    }
  }

  private async send(document: Diagram) {
    this.unconfirmed ??= document;
    try {
      this.confirm(document, await this.server.save(document, this.revision));
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 409) throw error;
      const theirs = await this.server.load();
      // The newer revision may be our own, whose answer was lost on the way back.
      const ours = [document, this.unconfirmed].find(
        (sent) => sent && sameDocument(sent, theirs.document),
      );
      if (ours) return this.confirm(ours, theirs);
      this.conflict = error;
      this.listener.troubled({ kind: "conflict", theirs }, this.keepDraft());
      throw error;
    }
  }

  private confirm(document: Diagram, { revision, flaws }: Receipt) {
    this.saved = document;
    this.revision = revision;
    this.unconfirmed = undefined;
    this.keepDraft();
    this.listener.saved({ revision, flaws }, this.latest !== document);
  }
}
