import uPlot from "uplot";

import type { Series } from "./series";

export const PLOT_HEIGHT = 260;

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

export function plotOptions(looks: SeriesLook[], valueLabel: string, dark: boolean): uPlot.Options {
  const rule = { stroke: dark ? "#3b3b3b" : "#e9ecef", width: 1 };
  const font = "12px system-ui, sans-serif";
  const axis = { stroke: dark ? "#b8b8b8" : "#495057", grid: rule, ticks: rule, font };
  const label = { labelFont: font, labelSize: 20 };
  return {
    width: 0,
    height: PLOT_HEIGHT,
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: {
      x: { time: false },
      y: { range: (_plot, _lowest, highest) => [0, highest * 1.1 || 1] },
    },
    axes: [
      { ...axis, ...label, label: "Time since start (s)", size: 32, space: 70 },
      { ...axis, ...label, label: valueLabel },
    ],
    series: [{}, ...looks.map(drawn)],
    bands: bands(looks),
  };
}
