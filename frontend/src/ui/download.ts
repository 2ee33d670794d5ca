/** Files that the page makes itself. */

export type Cell = string | number | null;

export function save(name: string, content: Blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** A text that a spreadsheet would run as a formula gets a leading apostrophe; numbers stay. */
export async function csvOf(rows: Cell[][]): Promise<string> {
  const { default: papa } = await import("papaparse");
  // Where a semicolon separates cells, one inside a text starts a cell too.
  const defused = rows.map((row) =>
    row.map((cell) =>
      typeof cell === "string" ? cell.replace(/([;\t\r\n])(?=[\s"]*[=+\-@])/g, "$1'") : cell,
    ),
  );
  return papa.unparse(defused, { escapeFormulae: /^(\s*[=+\-@]|[\t\r])/ });
}

export async function saveCsv(name: string, rows: Cell[][]) {
  // Without the byte order mark, Excel does not read it as UTF-8.
  save(`${name}.csv`, new Blob(["\uFEFF", await csvOf(rows)], { type: "text/csv" }));
}
