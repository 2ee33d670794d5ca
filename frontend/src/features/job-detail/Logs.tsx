import { Anchor, Group, Mark, NativeSelect, Stack, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";

import { attemptsQuery, type JobDetail, outputUrl } from "@/api/jobs";
import { type LogFile, logSearchQuery, logsQuery, TAIL_BYTES, tailQuery } from "@/api/logs";
import { counted, formatBytes } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { Placeholder } from "@/ui/Placeholder";
import { SearchInput } from "@/ui/SearchInput";
import { TextBox } from "@/ui/TextBox";

import { AttemptSelect } from "./AttemptSelect";

interface Of {
  id: string;
  attempt: number;
}

function Tail({ id, attempt, file }: Of & { file: LogFile }) {
  const query = useQuery({ ...tailQuery(id, attempt, file), placeholderData: keepPreviousData });
  if (file.bytes === 0) return <Placeholder>{file.name} is empty.</Placeholder>;
  const part = file.bytes > TAIL_BYTES ? `The last ${formatBytes(TAIL_BYTES)} of ` : "";
  return (
    <Loaded query={query} what="the log">
      {(text) => (
        <>
          <Text size="xs" c="dimmed">
            {part}
            <Anchor
              href={outputUrl(id, `logs/${file.name}`, attempt)}
              download
              inherit
              underline="always"
            >
              {file.name}
            </Anchor>
            , {formatBytes(file.bytes)}
          </Text>
          <TextBox label="Log" follows>
            {text}
          </TextBox>
        </>
      )}
    </Loaded>
  );
}

function Marked({ text, search }: { text: string; search: string }) {
  const start = text.toLowerCase().indexOf(search.toLowerCase());
  if (start < 0) return text;
  const end = start + search.length;
  return (
    <>
      {text.slice(0, start)}
      <Mark>{text.slice(start, end)}</Mark>
      {text.slice(end)}
    </>
  );
}

function Matches({ id, attempt, files, search }: Of & { files: LogFile[]; search: string }) {
  const name = files.length === 1 ? files[0]?.name : undefined;
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
  const query = useQuery({
    ...logSearchQuery(id, attempt, { search, name }, bytes),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={query} what="the matching lines">
      {({ items, complete }) => (
        <>
          <Text role="status" size="xs" c="dimmed">
            {counted(items.length, "matching line")}
            {!complete && ", and maybe more: a search ends after 500 lines or 64 MiB"}.
          </Text>
          {items.length > 0 && (
            <TextBox label="Matching lines">
              {items.map(({ name, line, text }) => (
                <div key={`${name}:${line}`}>
                  <Text span inherit c="dimmed">
                    {name}:{line}:{" "}
                  </Text>
                  <Marked text={text} search={search} />
                </div>
              ))}
            </TextBox>
          )}
        </>
      )}
    </Loaded>
  );
}

function AttemptLogs({
  id,
  attempt,
  files,
  chosen,
  failed,
}: Of & { files: LogFile[]; chosen?: number; failed: boolean }) {
  const { log, search } = useSearch({ from: "/jobs/$jobId" });
  const navigate = useNavigate({ from: "/jobs/$jobId" });
  const attempts = useQuery(attemptsQuery(id)).data ?? [];
  const set = (changes: { log?: string; search?: string }) =>
    void navigate({ search: (old) => ({ ...old, ...changes }), replace: true, resetScroll: false });
  const named = (name?: string) => files.find((each) => each.name === name);
  const likeliest = ["supervisor.log", failed ? "stderr.log" : "stdout.log"];
  const picked = named(log);
  const file =
    picked ??
    [...likeliest.map(named), ...files].find((each) => each?.bytes) ??
    named("stdout.log") ??
    files[0];
  const options = files.map(({ name, bytes }) => ({
    value: name,
    label: `${name} (${formatBytes(bytes)})`,
  }));
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <AttemptSelect attempts={attempts} chosen={chosen} />
        <NativeSelect
          aria-label="Log file"
          data={search ? [{ value: "", label: "All logs" }, ...options] : options}
          value={(search ? picked : file)?.name ?? ""}
          onChange={({ currentTarget }) => set({ log: currentTarget.value })}
        />
        <SearchInput
          aria-label="Search the logs"
          placeholder="Search the logs"
          flex="1 1 12rem"
          value={search}
          onSearch={(text) => set({ search: text })}
        />
      </Group>
      {!file && <Placeholder>This attempt has no logs.</Placeholder>}
      {file && search && <Matches {...{ id, attempt, search }} files={picked ? [picked] : files} />}
      {file && !search && <Tail key={`${attempt}/${file.name}`} {...{ id, attempt, file }} />}
    </Stack>
  );
}

export function Logs({ job, attempt }: { job: JobDetail; attempt?: number }) {
  const query = useQuery(logsQuery(job.id));
  return (
    <Panel title="Logs" description="Each worker has its own. They grow here while the job runs.">
      <Loaded query={query} what="the logs" empty="There are no logs until the job starts.">
        {(all) => {
          const shown =
            all.find((each) => each.attempt === attempt) ??
            all.findLast(({ files }) => files.length > 0) ??
            all[0];
          return (
            shown && (
              <AttemptLogs
                id={job.id}
                attempt={shown.attempt}
                files={shown.files}
                failed={!!job.error}
                chosen={attempt}
              />
            )
          );
        }}
      </Loaded>
    </Panel>
  );
}
