const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const thisYear = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", ...clock });
const otherYear = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const YEAR = new Date().getFullYear();

/** An ISO 8601 time, in the reader's zone and format. */
export function Timestamp({ time }: { time: string }) {
  const date = new Date(time);
  return (
    <time dateTime={time} title={date.toString()} style={{ whiteSpace: "nowrap" }}>
      {(date.getFullYear() === YEAR ? thisYear : otherYear).format(date)}
    </time>
  );
}
