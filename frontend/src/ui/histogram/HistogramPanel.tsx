import { Checkbox, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useRef, useState } from "react";

import { save, saveCsv } from "@/ui/download";
import { formatEdge, formatSum } from "@/ui/format";
import { Panel } from "@/ui/Panel";
import { SmallButton } from "@/ui/SmallButton";

import { binAt, caveatsOf, errorAt, highestBin, normalised } from "./bins";
import { HistogramPlot, type Layer } from "./HistogramPlot";
import { pngOf, svgOf } from "./picture";

interface Props {
  name: string;
  title: string;
  description?: string;
  xLabel: string;
  /** One, or several to overlay. */
  layers: Layer[];
}

function shown(value: number | null | undefined, format = formatEdge): string {
  return typeof value === "number" ? format(value) : "not finite";
}

/** The bin at `x`, or else the highest. */
function reading(layer: Layer, x: number | null): string {
  const bin = x === null ? highestBin(layer) : binAt(layer, x);
  const error = layer.variances
    ? ` ± ${formatSum(Number(errorAt(layer, bin).toPrecision(3)))}`
    : "";
  const span = `${shown(layer.edges[bin])} to ${shown(layer.edges[bin + 1])}`;
  return `${x === null ? "Highest from" : "From"} ${span}: ${shown(layer.values[bin], formatSum)}${error}`;
}

function rowsOf(layers: Layer[]) {
  const rows = layers.flatMap(({ name, edges, values, variances }) =>
    values.map((value, bin) => [
      name,
      edges[bin] ?? null,
      edges[bin + 1] ?? null,
      value,
      variances?.[bin] ?? null,
    ]),
  );
  return [["histogram", "low", "high", "value", "variance"], ...rows];
}

function isWeighted({ values, variances }: Layer): boolean {
  return values.some((value, bin) => value !== variances?.[bin]);
}

export function HistogramPanel({ name, title, description, xLabel, layers: given }: Props) {
  const [log, setLog] = useState(false);
  const [shapes, setShapes] = useState(false);
  const [pointed, setPointed] = useState<number | null>(null);
  const { ref: frame, width } = useElementSize<HTMLDivElement>();
  const plot = useRef<SVGSVGElement>(null);
  const layers = shapes ? given.map(normalised) : given;
  const quantity = shapes ? "Fraction" : given.some(isWeighted) ? "Sum of weights" : "Entries";

  async function savePicture(kind: "png" | "svg") {
    if (!plot.current) return;
    save(`${name}.${kind}`, await (kind === "png" ? pngOf : svgOf)(plot.current, title));
  }

  return (
    <Panel
      title={title}
      description={[description, ...caveatsOf(given, log)].filter(Boolean).join(" ")}
      actions={
        <>
          {given.length > 1 && (
            <Checkbox
              size="xs"
              label="Normalise"
              checked={shapes}
              onChange={() => setShapes(!shapes)}
            />
          )}
          <Checkbox size="xs" label="Log scale" checked={log} onChange={() => setLog(!log)} />
          <SmallButton onClick={() => void savePicture("png")}>PNG</SmallButton>
          <SmallButton onClick={() => void savePicture("svg")}>SVG</SmallButton>
          <SmallButton onClick={() => void saveCsv(name, rowsOf(layers))}>CSV</SmallButton>
        </>
      }
    >
      <div ref={frame} style={{ minHeight: 272, overflow: "hidden" }}>
        {width > 0 && (
          <HistogramPlot
            ref={plot}
            {...{ title, xLabel, layers, log }}
            yLabel={`${quantity} per bin`}
            width={Math.floor(width)}
            onPoint={setPointed}
          />
        )}
      </div>
      {layers.map((layer, index) => (
        <Text key={index} size="xs" c="dimmed">
          {layers.length > 1 && `${layer.name}: `}
          {reading(layer, pointed)}
        </Text>
      ))}
    </Panel>
  );
}
