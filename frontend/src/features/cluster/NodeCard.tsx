import { Badge, Group, Paper, Progress, Stack, Text, Title } from "@mantine/core";

import { type Booking, changeNode, type Node, type NodeAction } from "@/api/cluster";
import { useMe } from "@/api/useMe";
import { ActionButton } from "@/ui/ActionButton";
import { colorAt } from "@/ui/colors";
import { DataTable } from "@/ui/DataTable";
import { counted, formatBytes, sentence, formatLabels } from "@/ui/format";
import { JobLink } from "@/ui/JobLink";
import { Notice } from "@/ui/Notice";
import { Timestamp } from "@/ui/Timestamp";

import classes from "./NodeCard.module.css";

const MOST_CORES_DRAWN = 1024;
const WARNINGS: Partial<Record<NodeAction, string>> = {
  drain:
    "It gets no new job, and its jobs checkpoint and resume elsewhere. Commands are left to finish.",
  forget: "It is taken off the list, so that no job waits for it.",
};

export function stateOf({ online, fault, cordoned }: Node): [name: string, color: string] {
  if (!online) return ["offline", "gray"];
  if (fault) return ["faulty", "red"];
  return cordoned ? ["cordoned", "yellow"] : ["ready", "green"];
}

function Action({ node, action }: { node: Node; action: NodeAction }) {
  const [verb, warning] = [action.charAt(0).toUpperCase() + action.slice(1), WARNINGS[action]];
  return (
    <ActionButton
      size="xs"
      act={() => changeNode(node.name, action)}
      changes={["cluster"]}
      failure={`Could not ${action} the node`}
      confirm={warning ? [warning, `${verb} ${node.name}`] : undefined}
    >
      {verb}
    </ActionButton>
  );
}

function Cores({ node, bookings }: { node: Node; bookings: Booking[] }) {
  const holders = bookings.flatMap(({ cores, owner, job_name }, index) =>
    Array.from({ length: cores }, () => ({ color: colorAt(index), name: job_name ?? owner })),
  );
  const summary = `${holders.length} of ${counted(node.cores, "core")} booked`;
  return (
    <div>
      <Text size="sm" mb={4}>
        {summary}
      </Text>
      <div className={classes.cores} aria-hidden>
        {Array.from({ length: Math.min(node.cores, MOST_CORES_DRAWN) }, (_, core) => (
          <span
            key={core}
            title={holders[core]?.name ?? "free"}
            style={{ background: holders[core]?.color }}
          />
        ))}
      </div>
    </div>
  );
}

function Memory({ node: { memory_bytes: total }, bookings }: { node: Node; bookings: Booking[] }) {
  const booked = bookings.reduce((sum, each) => sum + each.memory_bytes, 0);
  const used = bookings.reduce((sum, each) => sum + each.used_memory_bytes, 0);
  return (
    <div>
      <Text size="sm" mb={4}>
        {formatBytes(booked)} of {formatBytes(total)} booked, {formatBytes(used)} used
      </Text>
      <Progress.Root size={14} aria-hidden>
        <Progress.Section value={(100 * used) / total} color="blue.8" title="used" />
        <Progress.Section
          value={(100 * Math.max(booked - used, 0)) / total}
          color="blue.3"
          title="booked"
        />
      </Progress.Root>
    </div>
  );
}

export function NodeCard({ node, bookings }: { node: Node; bookings: Booking[] }) {
  const { isAdmin } = useMe();
  const [state, color] = stateOf(node);
  const labels = formatLabels(node.labels);
  return (
    <Paper component="section" aria-label={`Node ${node.name}`} withBorder p="md" miw={0}>
      <Stack gap="sm">
        <Group gap="xs">
          <Title order={3} size="h5">
            {node.name}
          </Title>
          <Badge variant="light" color={color} mr="auto">
            {state}
          </Badge>
          {isAdmin && <Action node={node} action={node.cordoned ? "uncordon" : "cordon"} />}
          {isAdmin && <Action node={node} action={node.online ? "drain" : "forget"} />}
        </Group>
        {labels.length > 0 && (
          <Text size="xs" c="dimmed">
            {labels.join(", ")}
          </Text>
        )}
        {node.fault && (
          <Notice title="It could not start its last task">{sentence(node.fault)}</Notice>
        )}
        {!node.online && (
          <Text size="sm">
            Last heard from on <Timestamp time={node.last_seen_at} />.
          </Text>
        )}
        <Cores node={node} bookings={bookings} />
        <Memory node={node} bookings={bookings} />
        {bookings.length > 0 && (
          <DataTable
            label={`Jobs on ${node.name}`}
            first={8}
            rows={bookings}
            columns={[
              {
                name: "Job",
                kind: "text",
                cell: (booking) => (
                  <>
                    <span
                      className={classes.key}
                      style={{ background: colorAt(bookings.indexOf(booking)) }}
                    />
                    {booking.job_id ? (
                      <JobLink id={booking.job_id}>{booking.job_name}</JobLink>
                    ) : (
                      "Another user’s"
                    )}
                  </>
                ),
              },
              { name: "Owner", cell: ({ owner }) => owner },
              {
                name: "Cores",
                kind: "number",
                cell: ({ cores, cpus }) => <span title={`CPUs ${cpus.join(", ")}`}>{cores}</span>,
              },
              {
                name: "Memory used",
                kind: "number",
                cell: (each) =>
                  `${formatBytes(each.used_memory_bytes)} of ${formatBytes(each.memory_bytes)}`,
              },
            ]}
          />
        )}
      </Stack>
    </Paper>
  );
}
