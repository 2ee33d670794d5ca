import { Text } from "@mantine/core";

import { sentence } from "./format";
import { Notice } from "./Notice";

export function Warnings({ warnings }: { warnings: unknown[] }) {
  if (warnings.length === 0) return null;
  return (
    <Notice title="Warnings" color="yellow">
      {warnings.map((warning, position) => (
        <Text key={position} size="sm">
          {sentence(String(warning))}
        </Text>
      ))}
    </Notice>
  );
}
