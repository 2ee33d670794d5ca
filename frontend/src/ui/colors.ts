// Mid-tones, which show on both light and dark pages.
const COLORS = ["#228be6", "#f76707", "#12b886", "#be4bdb", "#e0a800", "#15aabf", "#7950f2"];

export const GRAY = "#868e96";
export const RED = "#f03e3e";
export const PINK = "#e64980";

/** The colour of the `index`th of several things, as `#rrggbb`. */
export function colorAt(index: number): string {
  return COLORS[index % COLORS.length] ?? GRAY;
}
