const MAX_JOB_FILE_BYTES = 1_000_000;

/** The text of a job file. Refuses what cannot be one, such as a data file picked by mistake. */
export async function readJobFile(file: File): Promise<string> {
  if (file.size > MAX_JOB_FILE_BYTES) {
    throw new Error(`${file.name} is over 1 MB. Pick a job file, in YAML or JSON.`);
  }
  const bytes = await file.arrayBuffer();
  try {
    // A text area turns every line ending into \n, and offsets into the text must agree with it.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Pick a job file, in YAML or JSON.`);
  }
}

/** The start and end in `text` of a place such as `line 3`; null for other kinds of place. */
export function spanOf(place: string | undefined, text: string): [number, number] | null {
  const number = /^line (\d+)$/.exec(place ?? "")?.[1];
  if (number === undefined) return null;
  const lines = text.split("\n").slice(0, Number(number));
  const end = lines.join("\n").length;
  return [end - (lines.at(-1)?.length ?? 0), end];
}
