import "uplot/dist/uPlot.min.css";

import { useEffect, useRef, useState } from "react";
import uPlot from "uplot";

/** Keeps a plot as wide as `container`. `pointed` is the index of the data under the pointer. */
export function usePlot(options: uPlot.Options, data: uPlot.AlignedData) {
  const container = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const [pointed, setPointed] = useState<number | null>(null);

  useEffect(() => {
    const element = container.current;
    if (!element) return;
    const followPointer = ({ cursor }: uPlot) => {
      setPointed(cursor.idx ?? null);
    };
    const created = new uPlot(
      {
        ...options,
        width: element.clientWidth,
        hooks: { ...options.hooks, setCursor: [followPointer] },
      },
      undefined,
      element,
    );
    const resizing = new ResizeObserver(() => {
      const width = element.clientWidth;
      if (width !== created.width) created.setSize({ width, height: options.height });
    });
    resizing.observe(element);
    plot.current = created;
    return () => {
      resizing.disconnect();
      created.destroy();
    };
  }, [options]);

  useEffect(() => {
    plot.current?.setData(data);
  }, [options, data]);

  return { container, pointed };
}
