import { Button, type ButtonProps, type ElementProps } from "@mantine/core";

/** A secondary action, as in a panel's corner or a table's row. */
export function SmallButton(props: ButtonProps & ElementProps<"button", keyof ButtonProps>) {
  return <Button variant="default" size="compact-xs" fw={500} h={24} px={8} {...props} />;
}
