import { Text, useComputedColorScheme } from "@mantine/core";
import { useMemo, useState } from "react";
import type uPlot from "uplot";

import { formatDuration, formatIn, timeUnit, type Unit } from "@/ui/format";

import { Legend } from "./Legend";
import { type Look, plotOptions } from "./plotOptions";
import { average, heights, type Lines, type Mark, peak } from "./series";
import { usePlot } from "./usePlot";

// A limit further above the data than this would squash it.
const MOST_HEADROOM = 4;

interface Props {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  quantity: string;
  unitFor: (value: number) => Unit;
  lines: Lines;
  marks?: Mark[];
  limit?: number;
  /** What the legend gives while the pointer is elsewhere. */
  atRest?: "latest" | "average" | "peak";
}

/** In the order of painting: areas from the highest down, each over the last, and then lines. */
function layers({ series }: Lines, isolated: string | null) {
  const shown = series.filter(({ name, inCrowd }) =>
    isolated === null ? !inCrowd : name === isolated,
  );
  const tops = heights(shown);
  const all = shown.map(({ color, shape }, index) => ({
    look: { color, shape },
    values: tops[index] ?? [],
  }));
  const areas = all.filter(({ look }) => look.shape === "stacked").reverse();
  return {
    painted: [...areas, ...all.filter(({ look }) => look.shape !== "stacked")],
    highest: peak(shown),
  };
}

/** Series over a job's time. The legend gives their values under the pointer. */
export function TimeChart(props: Props) {
  const { label, quantity, unitFor, lines, marks = [], limit, atRest = "latest" } = props;
  const { seconds } = lines;
  const [picked, isolate] = useState<string | null>(null);
  const isolated = lines.series.some(({ name }) => name === picked) ? picked : null;
  const { painted, highest } = useMemo(() => layers(lines, isolated), [lines, isolated]);

  const onScale = limit !== undefined && limit <= MOST_HEADROOM * highest;
  const { name: unitName, size: unitSize } = unitFor(Math.max(highest, onScale ? limit : 0));
  const { name: timeName, size: timeSize } = timeUnit(seconds.at(-1) ?? 0);
  // As text, so that new samples for the same series update the plot instead of rebuilding it.
  const look = JSON.stringify({
    series: painted.map((layer) => layer.look),
    timeLabel: `Time since start (${timeName})`,
    valueLabel: `${quantity} (${unitName})`,
    dark: useComputedColorScheme(undefined, { getInitialValueInEffect: false }) === "dark",
    marks: marks.map((mark) => ({ ...mark, seconds: mark.seconds.map((s) => s / timeSize) })),
    limit:
      limit === undefined
        ? undefined
        : { value: limit / unitSize, label: `Limit ${formatIn(unitFor(limit), limit)}`, onScale },
  } satisfies Look);
  const options = useMemo(() => plotOptions(JSON.parse(look) as Look), [look]);
  const data = useMemo<uPlot.AlignedData>(
    () => [
      seconds.map((time) => time / timeSize),
      ...painted.map(({ values }) => values.map((value) => value && value / unitSize)),
    ],
    [seconds, painted, unitSize, timeSize],
  );
  const { container, pointed } = usePlot(options, data);

  const shown = Math.min(pointed ?? Infinity, seconds.length - 1);
  const summary = pointed === null ? atRest : "latest";
  const caption = {
    latest: `At ${formatDuration(seconds[shown] ?? 0)}`,
    average: "On average",
    peak: "At most",
  };
  return (
    <>
      <div ref={container} role="img" aria-label={label} style={{ overflow: "hidden" }} />
      <Text size="xs" c="dimmed">
        {caption[summary]}.{lines.series.length > 1 && " Select a series to see it alone."}
      </Text>
      <Legend
        lines={lines}
        marks={marks}
        valueOf={(series) => {
          if (summary === "peak") return peak([series]);
          if (summary === "average") return average(seconds, series.values);
          return series.values[shown] ?? null;
        }}
        unitFor={unitFor}
        isolated={isolated}
        onIsolate={isolate}
      />
    </>
  );
}
