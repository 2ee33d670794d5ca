import uPlot from "uplot";

import { RED } from "@/ui/colors";

import type { Mark, Series } from "./series";

const PLOT_HEIGHT = 240;
const FONT = "system-ui, sans-serif";

/** All but the data. Times and values are in the units of their axes. */
export interface Look {
  series: Pick<Series, "color" | "shape">[];
  timeLabel: string;
  valueLabel: string;
  dark: boolean;
  marks: Mark[];
  /** Only named, at the top, if it is off the scale. */
  limit?: { value: number; label: string; onScale: boolean };
}

function drawn({ color, shape }: Look["series"][number], dark: boolean): uPlot.Series {
  const line = { stroke: color, width: 2, points: { show: false } };
  switch (shape) {
    case "steps":
      return { ...line, paths: uPlot.paths.stepped?.({ align: -1 }) };
    case "stacked": {
      const fill = `color-mix(in srgb, ${color} 55%, ${dark ? "#242424" : "white"})`;
      return { ...line, width: 1, fill };
    }
    case "dashed":
      return { ...line, dash: [6, 4] };
  }
}

function annotate(plot: uPlot, { marks, limit }: Look, textColor: string) {
  const { ctx, bbox } = plot;
  const ratio = uPlot.pxRatio;
  const [right, bottom] = [bbox.left + bbox.width, bbox.top + bbox.height];
  ctx.save();
  ctx.font = `${11 * ratio}px ${FONT}`;
  ctx.lineWidth = 1.5 * ratio;
  ctx.fillStyle = textColor;
  ctx.textBaseline = "bottom";

  function rule(color: string, dash: number[], from: [number, number], to: [number, number]) {
    ctx.strokeStyle = color;
    ctx.setLineDash(dash.map((length) => length * ratio));
    ctx.beginPath();
    ctx.moveTo(...from);
    ctx.lineTo(...to);
    ctx.stroke();
  }

  const started = plot.valToPos(plot.data[0][0] ?? 0, "x", true);
  if (started - bbox.left > 70 * ratio) {
    ctx.textAlign = "center";
    ctx.fillText("starting up", (bbox.left + started) / 2, bottom - 6 * ratio);
  }
  for (const { color, seconds } of marks) {
    for (const x of seconds.map((time) => plot.valToPos(time, "x", true))) {
      rule(color, [2, 3], [x, bbox.top], [x, bottom]);
    }
  }
  if (limit) {
    const y = limit.onScale ? plot.valToPos(limit.value, "y", true) : bbox.top;
    if (limit.onScale) rule(RED, [], [bbox.left, y], [right, y]);
    ctx.textAlign = "right";
    ctx.fillText(limit.onScale ? limit.label : `↑ ${limit.label}, far above`, right, y - 2 * ratio);
  }
  ctx.restore();
}

export function plotOptions(look: Look): uPlot.Options {
  const { series, timeLabel, valueLabel, dark, limit } = look;
  const rule = { stroke: dark ? "#3b3b3b" : "#e9ecef", width: 1 };
  const [stroke, font] = [dark ? "#b8b8b8" : "#495057", `12px ${FONT}`];
  const axis = { stroke, grid: rule, ticks: rule, font, labelFont: font, labelSize: 20 };
  const least = limit?.onScale ? limit.value : 0;
  return {
    width: 0,
    height: PLOT_HEIGHT,
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    axes: [
      { ...axis, size: 32, space: 70, label: timeLabel },
      { ...axis, label: valueLabel },
    ],
    scales: {
      x: { time: false, range: (_plot, _first, last) => [0, last || 1] },
      y: { range: (_plot, _lowest, highest) => [0, Math.max(highest, least) * 1.1 || 1] },
    },
    series: [{}, ...series.map((each) => drawn(each, dark))],
    hooks: { draw: [(plot) => annotate(plot, look, stroke)] },
  };
}
