import { useQueries } from "@tanstack/react-query";

import { previewQuery } from "@/api/jobs";
import { HistogramPanel } from "@/ui/histogram/HistogramPanel";
import { Panels } from "@/ui/Panel";
import { histogramsOf } from "@/ui/results/previews";
import { resultsOf } from "@/ui/results/report";

import type { Compared } from "./compared";

/** The jobs' histograms, with those of one name in one plot. */
export function Overlays({ jobs }: { jobs: Compared[] }) {
  const previews = useQueries({
    queries: jobs.map(({ job }) => ({
      ...previewQuery(job.id),
      enabled: job.state !== "succeeded",
    })),
  });
  const all = jobs.flatMap(({ job, name, color }, position) =>
    histogramsOf(resultsOf(job.report, previews[position]?.data)).map((histogram) => ({
      ...histogram,
      layer: { ...histogram.bins, name, color },
    })),
  );
  const firsts = all.filter((one) => one === all.find(({ name }) => name === one.name));
  return (
    <Panels>
      {firsts.map(({ name, title, xLabel, bins }) => {
        const layers = all.filter((each) => each.name === name).map(({ layer }) => layer);
        const notes = [
          layers.length < jobs.length && `Only in ${layers.map((layer) => layer.name).join(", ")}.`,
          layers.some(({ edges }) => edges.join() !== bins.edges.join()) &&
            "The jobs’ bins differ.",
        ];
        const description = notes.filter(Boolean).join(" ");
        return <HistogramPanel key={name} {...{ name, title, xLabel, layers, description }} />;
      })}
    </Panels>
  );
}
