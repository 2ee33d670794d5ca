import type { Column } from "@/api/data";

const MOST_OFFERED = 12;

/** The start of the name that ends at the caret. */
export function wordStart(text: string, caret: number): number {
  return (
    caret -
    (/(?<![\w.])[A-Za-z_]\w*$/.exec(text.slice(Math.max(caret - 200, 0), caret))?.[0].length ?? 0)
  );
}

/** Those that start with `word` come first, then those that hold it; case does not matter. */
export function completionsOf(word: string, columns: Column[]): Column[] {
  const lower = word.toLowerCase();
  const found = word ? columns.filter(({ name }) => name.toLowerCase().includes(lower)) : [];
  const rank = ({ name }: Column) =>
    (name.toLowerCase().startsWith(lower) ? 0 : 1000) + name.length;
  const sorted = found.sort((one, other) => rank(one) - rank(other)).slice(0, MOST_OFFERED);
  return sorted.length === 1 && sorted[0]?.name === word ? [] : sorted;
}
