const local = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** An ISO 8601 time, in the reader's zone and format. */
export function Timestamp({ time }: { time: string }) {
  return <time dateTime={time}>{local.format(new Date(time))}</time>;
}
