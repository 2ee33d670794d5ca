import { Anchor, Group, Loader, Text } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";

import type { CheckedJob } from "@/api/data";
import type { Problem } from "@/api/problem";
import { counted, sentence } from "@/ui/format";

interface Props {
  check: UseQueryResult<CheckedJob>;
  mistake: Problem | null;
  steps: number;
  onShow: () => void;
}

function found({ events, steps: checked = 0, warnings = [] }: CheckedJob, steps: number): string {
  if (events === null) return "No mistake found in the job file.";
  const scope = checked < steps ? ` before step ${checked + 1}; a trial checks the rest` : "";
  return [
    `No mistake found${scope}. It reads ${counted(events, "event")}.`,
    ...warnings.map(sentence),
  ].join(" ");
}

function unchecked({ code, message }: Problem): string {
  if (code === "no_output")
    return "Next, press Plot beside a column, or add a histogram or a stream.";
  return `Not checked. ${sentence(message)}`;
}

/** What the service's check of the job file has found. */
export function Verdict({ check: { data, error }, mistake, steps, onShow }: Props) {
  return (
    <Group role="status" aria-label="Check" gap="xs" flex="1 1 14rem" wrap="nowrap" miw={0}>
      {mistake ? (
        <Text size="sm" lineClamp={3}>
          <Anchor
            component="button"
            inherit
            fw={700}
            c="var(--mantine-color-error)"
            underline="always"
            onClick={onShow}
          >
            {mistake.place ? `Mistake at ${mistake.place}` : "Mistake in the job file"}
          </Anchor>{" "}
          {sentence(mistake.message.split("\n", 1).join())}
        </Text>
      ) : (
        <>
          {!data && !error && <Loader size="xs" />}
          <Text size="sm" c="dimmed" lineClamp={3}>
            {data ? found(data, steps) : error ? unchecked(error) : "Checking…"}
          </Text>
        </>
      )}
    </Group>
  );
}
