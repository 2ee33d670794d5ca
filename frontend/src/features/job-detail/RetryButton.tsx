import { Button, Popover } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";

import { type Job, jobQuery, retryJob } from "@/api/jobs";
import { ProblemNotice } from "@/ui/ProblemNotice";

export function RetryButton({ job: { id } }: { job: Job }) {
  const queryClient = useQueryClient();
  const retry = useMutation({
    mutationFn: () => retryJob(id),
    onSettled: () => queryClient.invalidateQueries({ queryKey: jobQuery(id).queryKey }),
  });
  return (
    <Popover
      position="bottom-end"
      width={300}
      shadow="md"
      withRoles={false}
      opened={retry.isError}
      onDismiss={retry.reset}
    >
      <Popover.Target>
        <Button
          loading={retry.isPending}
          onClick={() => {
            retry.mutate();
          }}
        >
          Retry
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <ProblemNotice problem={retry.error} title="Could not retry the job" />
      </Popover.Dropdown>
    </Popover>
  );
}
