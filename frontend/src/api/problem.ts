/** A request that failed. `status` is 0 when the service gave no answer at all. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** Where in a job file the mistake is, such as `steps[1].filter` or `line 3`. */
    readonly place?: string,
    readonly code?: string,
  ) {
    super(message);
  }

  /** Gateways answer 502 to 504 for a service that is down behind them. */
  get unreachable(): boolean {
    return [0, 502, 503, 504].includes(this.status);
  }

  /** Whether the same request would fail again. */
  get permanent(): boolean {
    return [400, 403, 404, 409, 422].includes(this.status);
  }
}

function text(body: unknown, key: string): string | undefined {
  const value: unknown = typeof body === "object" && body ? Reflect.get(body, key) : undefined;
  return typeof value === "string" && value ? value : undefined;
}

/** Reads RFC 9457 problem details. Any other body, such as a proxy's page, gives a plain message. */
export function readProblem(status: number, body: unknown): Problem {
  const place = text(body, "place");
  const detail = text(body, "detail") ?? `The service answered with HTTP status ${status}.`;
  const repeatsPlace = place !== undefined && detail.startsWith(`${place}: `);
  return new Problem(
    status,
    repeatsPlace ? detail.slice(place.length + 2) : detail,
    place,
    text(body, "code"),
  );
}

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: Problem;
  }
}
