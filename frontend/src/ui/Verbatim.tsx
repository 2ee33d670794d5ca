import { Text } from "@mantine/core";

/** Text whose line breaks and spaces matter, such as a compiler's message. */
export function Verbatim({ children }: { children: string }) {
  return (
    <Text component="pre" ff="monospace" size="sm" style={{ whiteSpace: "pre-wrap" }}>
      {children}
    </Text>
  );
}
