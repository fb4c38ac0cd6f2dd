import type { Settings } from "@/server/machine/settings";

export interface Way extends Pick<Settings, "env" | "allowHosts"> {
  /** Takes the place of DNS. */
  resolve?: (host: string) => Promise<string[]>;
  /** Why a URL may not be visited, if it may not. Asked before its name is looked up, and again for each redirect. */
  forbids?: (url: URL) => string | undefined;
}

export interface Request {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  timeoutMs: number;
  /** The most of the body to read, after decompression. */
  maxBytes: number;
  signal: AbortSignal;
}

export interface Reply {
  /** Where it came from, after redirects. */
  url: string;
  status: number;
  headers: Record<string, string>;
  /** The first `maxBytes`, when `truncated`. */
  body: Uint8Array;
  truncated: boolean;
}

/** `unsent`: not a byte of the request left this machine. `lost`: it may have arrived, and no whole reply came. */
export type Exchange = { kind: "reply"; reply: Reply } | { kind: "unsent" | "lost"; problem: string };

/**
 * One request to a public address, or to one that BELAY_ALLOW_HOSTS lists. Only GET and HEAD follow redirects, and
 * headers never follow to another origin. Rejects only when `signal` aborts.
 */
export async function exchange(_request: Request, _way: Way): Promise<Exchange> {
  throw new Error("UNBUILT");
}

/** `fetch` under the same guard, for client libraries. It follows no redirect to another origin. */
export function guardedFetch(_way: Way): typeof fetch {
  throw new Error("UNBUILT");
}
