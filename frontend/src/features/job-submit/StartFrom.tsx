import { Button, FileButton, Group, Menu, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";

import { JobPicker } from "@/ui/JobPicker";
import { Notice } from "@/ui/Notice";

import { BrowseButton } from "./BrowseButton";
import type { Picked } from "./DataBrowser";
import { EXAMPLES } from "./examples";
import { jobNameFor } from "./fileNames";
import { set } from "./jobDocument";
import { readJobFile } from "./jobText";

interface Props {
  onText: (text: string) => void;
  onJob: (id: string) => void;
  /** Brings back what the last start replaced. */
  onUndo?: () => void;
}

function jobOn({ path, tree }: Picked): string {
  const name = jobNameFor(path);
  return set(set("", ["name"], name), ["input"], { files: [path], ...(tree && { tree }) });
}

export function StartFrom({ onText, onJob, onUndo }: Props) {
  const forgetPicked = useRef<() => void>(null);
  const opening = useMutation({ mutationFn: readJobFile, onSuccess: (text) => onText(text) });

  function open(file: File | null) {
    if (file) opening.mutate(file);
    // Otherwise picking the same file again, after editing it, would do nothing.
    forgetPicked.current?.();
  }

  return (
    <>
      <Group role="group" aria-label="Start from" gap="xs">
        <Text size="sm" fw={500}>
          Start from
        </Text>
        <BrowseButton events size="sm" variant="light" onPick={(picked) => onText(jobOn(picked))}>
          A data file…
        </BrowseButton>
        <Menu position="bottom-start" shadow="md" withInitialFocusPlaceholder={false}>
          <Menu.Target>
            <Button variant="default">An example…</Button>
          </Menu.Target>
          <Menu.Dropdown>
            {Object.entries(EXAMPLES).map(([name, text]) => (
              <Menu.Item key={name} onClick={() => onText(text)}>
                {name}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
        <JobPicker label="A past job" onPick={onJob} />
        <FileButton onChange={open} resetRef={forgetPicked} accept=".yaml,.yml,.json">
          {(props) => (
            <Button variant="default" {...props}>
              A job file…
            </Button>
          )}
        </FileButton>
        {onUndo && (
          <Button variant="subtle" onClick={onUndo}>
            Undo
          </Button>
        )}
      </Group>
      {opening.error && <Notice title="Could not open the file">{opening.error.message}</Notice>}
    </>
  );
}
