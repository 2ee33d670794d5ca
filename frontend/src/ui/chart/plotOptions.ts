import uPlot from "uplot";

import { formatValue } from "@/ui/format";

import { binAt, type Bins } from "./bins";
import type { Series } from "./series";

const PLOT_HEIGHT = 260;
const HISTOGRAM_COLOR = "#228be6";
const CURSOR = { y: false, drag: { x: false, y: false }, points: { show: false } };

export type SeriesLook = Pick<Series, "color" | "shape">;

function drawn({ color, shape }: SeriesLook): uPlot.Series {
  const line = { stroke: color, width: 2, points: { show: false } };
  switch (shape) {
    case "steps":
      return { ...line, paths: uPlot.paths.stepped?.({ align: -1 }) };
    case "stacked":
      return { ...line, width: 1, fill: `${color}99` };
    case "dashed":
      return { ...line, dash: [6, 4] };
  }
}

/** Limits each area's fill to the space above the one before it. uPlot's series 0 is the time. */
function bands(looks: SeriesLook[]): uPlot.Band[] {
  const stacked = looks.flatMap(({ shape }, index) => (shape === "stacked" ? [index + 1] : []));
  return stacked.flatMap((upper, position) => {
    const lower = stacked[position - 1];
    return lower === undefined ? [] : [{ series: [upper, lower] }];
  });
}

function frame(x: uPlot.Axis, y: uPlot.Axis, dark: boolean) {
  const rule = { stroke: dark ? "#3b3b3b" : "#e9ecef", width: 1 };
  const font = "12px system-ui, sans-serif";
  const axis = { stroke: dark ? "#b8b8b8" : "#495057", grid: rule, ticks: rule, font };
  const label = { labelFont: font, labelSize: 20 };
  return {
    width: 0,
    height: PLOT_HEIGHT,
    legend: { show: false },
    axes: [
      { ...axis, ...label, size: 32, space: 70, ...x },
      { ...axis, ...label, ...y },
    ],
  };
}

export function plotOptions(looks: SeriesLook[], valueLabel: string, dark: boolean): uPlot.Options {
  return {
    ...frame({ label: "Time since start (s)" }, { label: valueLabel }, dark),
    cursor: CURSOR,
    scales: {
      x: { time: false },
      y: { range: (_plot, _lowest, highest) => [0, highest * 1.1 || 1] },
    },
    series: [{}, ...looks.map(drawn)],
    bands: bands(looks),
  };
}

export function histogramOptions(bins: Bins, xLabel: string, dark: boolean): uPlot.Options {
  const values = (_plot: uPlot, ticks: number[]) => ticks.map(formatValue);
  return {
    ...frame({ label: xLabel, values }, { label: "Sum of weights", values, size: 64 }, dark),
    cursor: { ...CURSOR, dataIdx: (_plot, _series, _nearest, x) => binAt(bins, x) },
    scales: {
      x: { time: false },
      y: {
        range: (_plot, lowest, highest) => [
          Math.min(lowest * 1.1, 0),
          Math.max(highest * 1.1, 0) || (lowest < 0 ? 0 : 1),
        ],
      },
    },
    series: [
      {},
      {
        stroke: HISTOGRAM_COLOR,
        fill: `${HISTOGRAM_COLOR}66`,
        points: { show: false },
        paths: uPlot.paths.stepped?.({ align: 1 }),
      },
    ],
  };
}
