/** A plot as a file: black on white whatever the theme, under its title. */

const SVG = "http://www.w3.org/2000/svg";
const TITLE_HEIGHT = 30;
const PNG_SCALE = 3;

function element(name: string, attributes: Record<string, string | number>): SVGElement {
  const made = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  return made;
}

export function svgOf(plot: SVGSVGElement, title: string): Blob {
  const [width, height] = [plot.width.baseVal.value, plot.height.baseVal.value + TITLE_HEIGHT];
  const picture = element("svg", {
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    color: "black",
  });
  const font = { "font-family": "system-ui, sans-serif", "font-size": 15, "text-anchor": "middle" };
  const heading = element("text", { x: width / 2, y: 20, ...font });
  heading.textContent = title;
  const body = element("g", { transform: `translate(0,${TITLE_HEIGHT})` });
  body.append(plot.cloneNode(true));
  picture.append(element("rect", { width, height, fill: "white" }), heading, body);
  // XML has no way to hold a control character.
  const text = new XMLSerializer().serializeToString(picture).replace(/\p{Cc}/gu, " ");
  return new Blob([text], { type: "image/svg+xml" });
}

export async function pngOf(plot: SVGSVGElement, title: string): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svgOf(plot, title));
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}
