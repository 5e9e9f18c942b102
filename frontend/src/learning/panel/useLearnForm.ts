/** What is chosen in the Learn tab, and the job that it last started. Both survive a reload. */

import { useState } from "react";
import type { Schemas } from "../../api/types";
import { type Corrections, NO_CORRECTIONS } from "../../matching/corrections";
import { read, write } from "../../workspace/storage";

export interface LearnForm {
  datasets: string[];
  corrections: Corrections;
  /** Its target is a node's identity. */
  settings: Schemas["LearnSettings"];
  /** The job, with the data and the settings that it was given, as text to compare. */
  last?: { job: string; data: string; settings: string };
  /** The revision in which that job's tables were saved. */
  accepted?: number;
}

const EMPTY: LearnForm = { datasets: [], corrections: NO_CORRECTIONS, settings: {} };

export function useLearnForm(username: string, modelId: string) {
  const key = `activefusion.learning.${modelId}.${username}`;
  const [form, setForm] = useState(() => ({ ...EMPTY, ...read<LearnForm>(key) }));

  function change(part: Partial<LearnForm> | ((before: LearnForm) => Partial<LearnForm>)) {
    setForm((before) => {
      const next = { ...before, ...(typeof part === "function" ? part(before) : part) };
      write(key, next);
      return next;
    });
  }

  return [form, change] as const;
}
