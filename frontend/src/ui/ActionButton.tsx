import { Button, type ButtonProps, Popover, Stack, Text } from "@mantine/core";
import { type QueryKey, useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";

import { ProblemNotice } from "./ProblemNotice";

interface Props extends ButtonProps {
  act: () => Promise<unknown>;
  /** The queries that it outdates. */
  changes: QueryKey;
  /** Such as "Could not drain the node". */
  failure: string;
  /** For what is not easily undone: its consequence, and the word that agrees to it. */
  confirm?: [warning: string, answer: string];
  "aria-label"?: string;
}

/** A button that changes something in the service, and says so if it could not. */
export function ActionButton({ act, changes, failure, confirm, ...button }: Props) {
  const queryClient = useQueryClient();
  const [asking, setAsking] = useState(false);
  const { mutate, reset, error, isPending } = useMutation({
    mutationFn: act,
    onSuccess: () => setAsking(false),
    onSettled: () => queryClient.invalidateQueries({ queryKey: changes }),
  });
  const run = () => mutate();

  function close() {
    setAsking(false);
    reset();
  }

  return (
    <Popover
      position="bottom-end"
      width={320}
      shadow="md"
      trapFocus
      returnFocus
      withRoles={!!confirm}
      opened={asking || !!error}
      onDismiss={close}
    >
      <Popover.Target>
        <Button
          variant="default"
          loading={isPending && !confirm}
          onClick={confirm ? () => setAsking(!asking) : run}
          {...button}
        />
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap="xs">
          {confirm && <Text size="sm">{confirm[0]}</Text>}
          <ProblemNotice problem={error} title={failure} />
          {confirm && (
            <Button color="red.9" loading={isPending} onClick={run}>
              {confirm[1]}
            </Button>
          )}
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
