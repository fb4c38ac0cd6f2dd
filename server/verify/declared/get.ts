import { exchangeVia } from "@/server/outbound/exchange";
import type { Reach } from "@/server/outbound/way";

const MAX_BODY_BYTES = 1024 * 1024;
const TIMEOUT_MS = 30_000;

export interface Reply {
  status: number;
  headers: Record<string, string>;
  text: string;
}

export interface NoReply {
  problem: string;
  /** Asking again would not help. */
  lasting: boolean;
}

interface Request {
  reach: Reach;
  /** Sent to the first origin only. */
  headers: Record<string, string>;
  readBody: boolean;
  signal: AbortSignal;
}

/** One GET that connects only where `reach` allows, at every redirect. */
export async function get(url: string, { reach, headers, readBody, signal }: Request): Promise<Reply | NoReply> {
  const maxBytes = readBody ? MAX_BODY_BYTES : 0;
  const result = await exchangeVia({ url, method: "GET", headers, timeoutMs: TIMEOUT_MS, maxBytes, signal }, reach);
  if (result.kind !== "reply") return { problem: result.problem, lasting: result.lasting ?? false };
  const { reply } = result;
  if (reply.truncated) return { problem: "its body is over 1 MiB", lasting: true };
  return { status: reply.status, headers: reply.headers, text: new TextDecoder().decode(reply.body) };
}
