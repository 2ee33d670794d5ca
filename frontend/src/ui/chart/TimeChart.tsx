import { Text, useComputedColorScheme } from "@mantine/core";
import { useMemo, useState } from "react";
import type uPlot from "uplot";

import { formatDuration, type Unit } from "@/ui/format";

import { Legend } from "./Legend";
import { plotOptions, type SeriesLook } from "./plotOptions";
import { average, heights, peak, type Timeline } from "./series";
import { usePlot } from "./usePlot";

interface Props {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  quantity: string;
  unitFor: (value: number) => Unit;
  timeline: Timeline;
  /** What the legend gives while the pointer is elsewhere. */
  atRest?: "latest" | "average";
}

/** Series over a job's time. The legend gives their values under the pointer. */
export function TimeChart({ label, quantity, unitFor, timeline, atRest = "latest" }: Props) {
  const { seconds } = timeline;
  const [isolated, isolate] = useState<string | null>(null);
  const series = useMemo(
    () => timeline.series.filter(({ name }) => isolated === null || name === isolated),
    [timeline, isolated],
  );
  const dark = useComputedColorScheme() === "dark";

  const unit = useMemo(() => unitFor(peak(series)), [unitFor, series]);
  const valueLabel = `${quantity} (${unit.name})`;
  // As text, so that new samples for the same series update the plot instead of rebuilding it.
  const looks = JSON.stringify(series.map(({ color, shape }) => ({ color, shape })));
  const options = useMemo(
    () => plotOptions(JSON.parse(looks) as SeriesLook[], valueLabel, dark),
    [looks, valueLabel, dark],
  );

  const data = useMemo<uPlot.AlignedData>(() => {
    const inUnit = (value: number | null) => (value === null ? null : value / unit.size);
    return [seconds, ...heights(series).map((values) => values.map(inUnit))];
  }, [seconds, series, unit]);
  const { container, pointed } = usePlot(options, data);

  const shown = Math.min(pointed ?? Infinity, seconds.length - 1);
  const averaged = pointed === null && atRest === "average";
  return (
    <>
      <div ref={container} role="img" aria-label={label} style={{ overflow: "hidden" }} />
      <Text size="xs" c="dimmed">
        {averaged ? "On average" : `At ${formatDuration(seconds[shown] ?? 0)}`}. Select a series to
        see it alone.
      </Text>
      <Legend
        series={timeline.series}
        valueOf={({ values }) => (averaged ? average(seconds, values) : (values[shown] ?? null))}
        unitFor={unitFor}
        isolated={isolated}
        onIsolate={isolate}
      />
    </>
  );
}
