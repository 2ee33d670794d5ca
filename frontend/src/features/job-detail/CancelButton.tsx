import { Button, Popover, Stack, Text } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";

import { cancelJob, type Job, jobQuery } from "@/api/jobs";
import { ProblemNotice } from "@/ui/ProblemNotice";

export function CancelButton({ job: { id, cancel_requested } }: { job: Job }) {
  const queryClient = useQueryClient();
  const cancellation = useMutation({
    mutationFn: () => cancelJob(id),
    onSettled: () => queryClient.invalidateQueries({ queryKey: jobQuery(id).queryKey }),
  });
  if (cancel_requested) return <Button disabled>Cancelling…</Button>;
  return (
    <Popover position="bottom-end" width={300} shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <Button variant="default">Cancel job</Button>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap="xs">
          <Text size="sm">The job stops. A retry goes on from its last checkpoint.</Text>
          <ProblemNotice problem={cancellation.error} title="Could not cancel the job" />
          <Button
            color="red.9"
            loading={cancellation.isPending}
            onClick={() => {
              cancellation.mutate();
            }}
          >
            Stop it
          </Button>
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
