import { useQuery } from "@tanstack/react-query";

import { type Job, jobFileQuery } from "@/api/jobs";
import { save } from "@/ui/download";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { SmallButton } from "@/ui/SmallButton";
import { TextBox } from "@/ui/TextBox";

export function JobFile({ job }: { job: Job }) {
  const query = useQuery(jobFileQuery(job.id));
  const download = () => save(`${job.id}.yaml`, new Blob([query.data ?? ""]));
  return (
    <Panel
      title="Job file"
      description="As the service ran it, with absolute paths and without defaults."
      actions={query.data && <SmallButton onClick={download}>Download</SmallButton>}
    >
      <Loaded query={query} what="the job file">
        {(text) => <TextBox label="YAML">{text}</TextBox>}
      </Loaded>
    </Panel>
  );
}
