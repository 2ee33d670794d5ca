import "uplot/dist/uPlot.min.css";

import { Text, useComputedColorScheme } from "@mantine/core";
import { useEffect, useMemo, useRef, useState } from "react";
import uPlot from "uplot";

import { formatDuration, type Unit } from "@/ui/format";

import { Legend } from "./Legend";
import { PLOT_HEIGHT, plotOptions, type SeriesLook } from "./plotOptions";
import { average, heights, peak, type Timeline } from "./series";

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
  const container = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  const dark = useComputedColorScheme() === "dark";

  const unit = useMemo(() => unitFor(peak(series)), [unitFor, series]);
  const valueLabel = `${quantity} (${unit.name})`;
  // As text, so that new samples for the same series update the plot instead of rebuilding it.
  const looks = JSON.stringify(series.map(({ color, shape }) => ({ color, shape })));
  const options = useMemo(
    () => plotOptions(JSON.parse(looks) as SeriesLook[], valueLabel, dark),
    [looks, valueLabel, dark],
  );

  useEffect(() => {
    const element = container.current;
    if (!element) return;
    const followPointer = ({ cursor }: uPlot) => {
      setPointed(cursor.idx ?? null);
    };
    const created = new uPlot(
      { ...options, width: element.clientWidth, hooks: { setCursor: [followPointer] } },
      undefined,
      element,
    );
    const resizing = new ResizeObserver(() => {
      created.setSize({ width: element.clientWidth, height: PLOT_HEIGHT });
    });
    resizing.observe(element);
    plot.current = created;
    return () => {
      resizing.disconnect();
      created.destroy();
    };
  }, [options]);

  useEffect(() => {
    const inUnit = (value: number | null) => (value === null ? null : value / unit.size);
    plot.current?.setData([seconds, ...heights(series).map((values) => values.map(inUnit))]);
  }, [options, seconds, series, unit]);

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
