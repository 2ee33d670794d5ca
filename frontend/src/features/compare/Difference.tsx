import { useQuery } from "@tanstack/react-query";
import { diffLines } from "diff";
import { useMemo } from "react";

import { jobFileQuery } from "@/api/jobs";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { Placeholder } from "@/ui/Placeholder";
import { TextBox } from "@/ui/TextBox";

import type { Compared } from "./compared";

const PATIENCE_MS = 200;
const CONTEXT_LINES = 3;

/** Of lines that are the same, only those near a change. */
function nearChanges(lines: string[], isFirst: boolean, isLast: boolean): string[] {
  const [head, tail] = [isFirst ? 0 : CONTEXT_LINES, isLast ? 0 : CONTEXT_LINES];
  if (lines.length <= head + tail + 1) return lines;
  return [...lines.slice(0, head), "…", ...lines.slice(lines.length - tail)];
}

function Lines({ before, after }: { before: string; after: string }) {
  const changes = useMemo(
    () => diffLines(before, after, { timeout: PATIENCE_MS }),
    [before, after],
  );
  if (before === after) return <Placeholder>The job files are the same.</Placeholder>;
  if (!changes) return <Placeholder>The job files differ in too many lines to show.</Placeholder>;
  return (
    <TextBox label="Difference">
      {changes.map(({ added, removed, value }, position) => {
        const [Tag, sign] = added
          ? (["ins", "+"] as const)
          : removed
            ? (["del", "-"] as const)
            : (["div", " "] as const);
        const lines = value.replace(/\n$/, "").split("\n");
        const shown =
          Tag === "div"
            ? nearChanges(lines, position === 0, position === changes.length - 1)
            : lines;
        return <Tag key={position}>{shown.map((line) => `${sign} ${line}`).join("\n")}</Tag>;
      })}
    </TextBox>
  );
}

export function Difference({ from, to }: { from: Compared; to: Compared }) {
  const [first, second] = [useQuery(jobFileQuery(from.job.id)), useQuery(jobFileQuery(to.job.id))];
  return (
    <Panel title={`Job file of ${to.name}`} description={`Against that of ${from.name}.`}>
      <Loaded query={first} what="the job files">
        {(before) => (
          <Loaded query={second} what="the job files">
            {(after) => <Lines before={before} after={after} />}
          </Loaded>
        )}
      </Loaded>
    </Panel>
  );
}
