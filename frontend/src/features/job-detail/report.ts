/** Reads a report, of which any part may be missing: the job may have failed early. */

export function field(value: unknown, key: string): unknown {
  return typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined;
}

export function items(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
