import { field, items, numberAt, type Results, textAt } from "./report";

function sums(list: unknown): (number | null)[] {
  return items(list).map((sum) => (typeof sum === "number" ? sum : null));
}

export function histogramsOf({ histograms }: Results) {
  return histograms.map((preview) => {
    const variances = field(preview, "variances");
    return {
      name: textAt(preview, "name"),
      title: textAt(preview, "title") || textAt(preview, "name"),
      xLabel: textAt(preview, "x_label"),
      underflow: numberAt(preview, "underflow"),
      overflow: numberAt(preview, "overflow"),
      bins: {
        edges: items(field(preview, "edges")).map(Number),
        values: sums(field(preview, "values")),
        merged: numberAt(preview, "merged_bins"),
        variances: variances === undefined ? undefined : sums(variances),
      },
    };
  });
}
