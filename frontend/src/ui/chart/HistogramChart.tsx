import { Text, useComputedColorScheme } from "@mantine/core";
import { useMemo } from "react";
import type uPlot from "uplot";

import { formatValue } from "@/ui/format";

import { type Bins, highestBin } from "./bins";
import { histogramOptions } from "./plotOptions";
import { usePlot } from "./usePlot";

interface Props {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  xLabel: string;
  bins: Bins;
}

/** The line below the chart gives the bin under the pointer, or else the highest. */
export function HistogramChart({ label, xLabel, bins }: Props) {
  const { edges, values } = bins;
  const dark = useComputedColorScheme() === "dark";
  const options = useMemo(() => histogramOptions(bins, xLabel, dark), [bins, xLabel, dark]);
  // A step needs a point at its far end too.
  const data = useMemo<uPlot.AlignedData>(
    () => [edges, [...values, values.at(-1) ?? null]],
    [edges, values],
  );
  const { container, pointed } = usePlot(options, data);

  const bin = pointed ?? highestBin(bins);
  const [low, high, value] = [edges[bin], edges[bin + 1], values[bin]].map((number) =>
    typeof number === "number" ? formatValue(number) : "not finite",
  );
  return (
    <>
      <div ref={container} role="img" aria-label={label} style={{ overflow: "hidden" }} />
      <Text size="xs" c="dimmed">
        {pointed === null ? "Highest from" : "From"} {low} to {high}: {value}
      </Text>
    </>
  );
}
