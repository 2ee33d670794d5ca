const MAX_JOB_FILE_BYTES = 1_000_000;

/** The text of a job file. Refuses what cannot be one, such as a data file picked by mistake. */
export async function readJobFile(file: File): Promise<string> {
  if (file.size > MAX_JOB_FILE_BYTES) {
    throw new Error(`${file.name} is over 1 MB. Pick a job file, in YAML or JSON.`);
  }
  const bytes = await file.arrayBuffer();
  try {
    // The editor turns every line ending into \n, and offsets into the text must agree with it.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Pick a job file, in YAML or JSON.`);
  }
}
