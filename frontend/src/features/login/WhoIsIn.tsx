import { Button, Group, Popover, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";

import { type Account, logOut } from "@/api/accounts";
import { ProblemNotice } from "@/ui/ProblemNotice";

export function WhoIsIn({ account: { name, role } }: { account: Account }) {
  const logout = useMutation({
    mutationFn: logOut,
    // A new page holds nothing of what this user saw.
    onSuccess: () => {
      sessionStorage.clear();
      location.assign("/");
    },
  });
  return (
    <Group gap="sm" wrap="nowrap" miw={0}>
      <Text size="sm" truncate>
        {name}
        {role !== "user" && role !== name && ` (${role})`}
      </Text>
      <Popover
        position="bottom-end"
        width={300}
        shadow="md"
        withRoles={false}
        opened={logout.isError}
        onDismiss={logout.reset}
      >
        <Popover.Target>
          <Button
            variant="default"
            size="xs"
            flex="none"
            loading={logout.isPending}
            onClick={() => {
              logout.mutate();
            }}
          >
            Log out
          </Button>
        </Popover.Target>
        <Popover.Dropdown>
          <ProblemNotice problem={logout.error} title="Could not log out" />
        </Popover.Dropdown>
      </Popover>
    </Group>
  );
}
