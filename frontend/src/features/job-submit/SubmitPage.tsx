import { Button, FileButton, Group, Textarea } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type SubmitEvent, useRef, useState } from "react";

import { submitJobText } from "@/api/jobs";
import type { Problem } from "@/api/problem";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { ProblemNotice } from "@/ui/ProblemNotice";
import { Verbatim } from "@/ui/Verbatim";

import example from "./example.yaml?raw";
import { readJobFile, spanOf } from "./jobText";

function Refusal({ problem }: { problem: Problem | null }) {
  if (problem?.status !== 422) {
    return <ProblemNotice problem={problem} title="Could not submit the job" />;
  }
  return (
    <Notice title={problem.place ? `Mistake at ${problem.place}` : "Mistake in the job file"}>
      <Verbatim>{problem.message}</Verbatim>
    </Notice>
  );
}

export function SubmitPage() {
  const navigate = useNavigate();
  const [text, setText] = useState(example);
  const editor = useRef<HTMLTextAreaElement>(null);
  const forgetPickedFile = useRef<() => void>(null);
  const opening = useMutation({ mutationFn: readJobFile, onSuccess: setText });
  const submission = useMutation({ mutationFn: submitJobText });

  function open(file: File | null) {
    if (!file) return;
    submission.reset();
    opening.mutate(file);
    // Otherwise picking the same file again, after editing it, would do nothing.
    forgetPickedFile.current?.();
  }

  function pointAt({ place }: Problem) {
    const span = spanOf(place, text);
    if (span) editor.current?.setSelectionRange(...span);
    editor.current?.focus({ preventScroll: true });
  }

  function submit(event: SubmitEvent) {
    event.preventDefault();
    opening.reset();
    submission.mutate(text, {
      onSuccess: ({ id }) => void navigate({ to: "/jobs/$jobId", params: { jobId: id } }),
      onError: pointAt,
    });
  }

  return (
    <form onSubmit={submit}>
      <Page title="Submit a job">
        <Textarea
          ref={editor}
          label="Job file"
          description="YAML or JSON. Input files must be in the service’s data folders; relative paths start at the first."
          value={text}
          onChange={(event) => {
            setText(event.currentTarget.value);
          }}
          rows={18}
          resize="vertical"
          wrap="off"
          spellCheck={false}
          autoCapitalize="off"
          styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
        />
        {opening.error && <Notice title="Could not open the file">{opening.error.message}</Notice>}
        <Refusal problem={submission.error} />
        <Group>
          <Button type="submit" loading={submission.isPending}>
            Submit
          </Button>
          <FileButton onChange={open} resetRef={forgetPickedFile} accept=".yaml,.yml,.json">
            {(props) => (
              <Button variant="default" {...props}>
                Open a file…
              </Button>
            )}
          </FileButton>
        </Group>
      </Page>
    </form>
  );
}
