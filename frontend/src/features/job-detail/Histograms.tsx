import { useMemo } from "react";

import { HistogramChart } from "@/ui/chart/HistogramChart";
import { Panel } from "@/ui/Panel";
import { Placeholder } from "@/ui/Placeholder";

import { field, items } from "./report";

function previewsOf(histograms: unknown) {
  return items(field(histograms, "previews")).map((preview) => {
    const [name = "", title = "", xLabel = ""] = ["name", "title", "x_label"].map((key) => {
      const text = field(preview, key);
      return typeof text === "string" ? text : "";
    });
    const edges = items(field(preview, "edges")).map(Number);
    const values = items(field(preview, "values")).map((sum) =>
      sum === null ? null : Number(sum),
    );
    return { name, title: title || name, xLabel, bins: { edges, values } };
  });
}

export function Histograms({ report }: { report: unknown }) {
  const histograms = field(report, "histograms");
  const previews = useMemo(() => previewsOf(histograms), [histograms]);
  const more = items(field(histograms, "names")).length - previews.length;
  return (
    <>
      {previews.map(({ name, title, xLabel, bins }) => (
        <Panel key={name} title={title} description={`${name} in histograms.root`}>
          <HistogramChart label={`Histogram of ${title}`} xLabel={xLabel} bins={bins} />
        </Panel>
      ))}
      {previews.length > 0 && more > 0 && (
        <Placeholder>histograms.root holds {more} more.</Placeholder>
      )}
    </>
  );
}
