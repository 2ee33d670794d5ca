/** The job file that is being written, as every part of the form sees it. */

import { createContext, use } from "react";
import { flushSync } from "react-dom";

import type { Column } from "@/api/data";
import type { Problem } from "@/api/problem";
import { items } from "@/ui/results/report";

import { type Path, set, type Value, valueAt } from "./jobDocument";

export interface Draft {
  value: unknown;
  edit: (change: (text: string) => string) => void;
  mistake: Problem | null;
  columns: Column[];
}

export const DraftContext = createContext<Draft>({
  value: {},
  edit: () => undefined,
  mistake: null,
  columns: [],
});

export function useDraft() {
  const draft = use(DraftContext);
  const at = (...path: Path) => valueAt(draft.value, path);
  return {
    ...draft,
    at,
    /** The keys of a mapping; none if it is something else. */
    keysAt: (...path: Path) => keysOf(at(...path)),
    /** A list of texts, for which one text may stand. */
    textsAt: (...path: Path) =>
      [at(...path)]
        .flat()
        .filter((item): item is string => typeof item === "string" && item !== ""),
    put: (path: Path, value: Value | undefined) => draft.edit((text) => set(text, path, value)),
    /** It takes the focus, as it may be out of sight. */
    addStep: (step: Value) => {
      const index = items(at("steps")).length;
      flushSync(() => draft.edit((text) => set(text, ["steps", index], step)));
      document.querySelector<HTMLElement>(`[data-step="${index}"] input`)?.focus();
    },
  };
}

export function keysOf(value: unknown): string[] {
  return typeof value === "object" && value && !Array.isArray(value) ? Object.keys(value) : [];
}

/** `name`, with a number after it if that is taken. */
export function unusedName(name: string, taken: unknown[]): string {
  let found = name;
  for (let number = 2; taken.includes(found); number++) found = `${name}${number}`;
  return found;
}
