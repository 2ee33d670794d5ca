import { Button } from "@mantine/core";
import { useState } from "react";

import { colorAt } from "@/ui/colors";
import { formatSum } from "@/ui/format";
import { HistogramPanel } from "@/ui/histogram/HistogramPanel";

import { histogramsOf } from "./previews";
import type { Results } from "./report";

const FIRST_SHOWN = 4;

function outside(underflow?: number, overflow?: number): string {
  const parts = [
    underflow && `${formatSum(underflow)} below`,
    overflow && `${formatSum(overflow)} above`,
  ].filter(Boolean);
  return parts.length > 0 ? `Off the axis: ${parts.join(", ")}.` : "";
}

/** A panel for each, for `Panels` to hold. */
export function Histograms({
  results,
  description = "",
}: {
  results: Results;
  description?: string;
}) {
  const [all, setAll] = useState(false);
  const histograms = histogramsOf(results);
  const shown = all ? histograms : histograms.slice(0, FIRST_SHOWN);
  return (
    <>
      {shown.map(({ name, title, xLabel, bins, underflow, overflow }) => (
        <HistogramPanel
          key={name}
          {...{ name, title, xLabel }}
          description={`${description} ${outside(underflow, overflow)}`.trim()}
          layers={[{ ...bins, name, color: colorAt(0) }]}
        />
      ))}
      {shown.length < histograms.length && (
        <Button variant="default" flex="1 0 100%" onClick={() => setAll(true)}>
          Show all {histograms.length} histograms
        </Button>
      )}
    </>
  );
}
