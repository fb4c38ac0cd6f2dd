import { oneLine } from "@/server/base/visible";
import type { Args } from "@/server/contract/tools";
import { onSharedThread } from "./thread";

const MAX_ERROR_LENGTH = 200;

/** What a tool's conditions can name. One that names what is absent gives an error. */
export interface Seen {
  status?: number;
  headers?: Record<string, string>;
  /** The reply as JSON, or else as text. */
  body?: unknown;
  text?: string;
  args?: Args;
  result?: unknown;
  key?: string;
}

/** With `error`, a phrase, it neither holds nor fails. */
export interface Tested {
  holds: boolean;
  error?: string;
}

/** Evaluates `success`, `require`, `until`, `failed` or `found`. Give it only what has been redacted. */
export async function testCondition(condition: string, seen: Seen): Promise<Tested> {
  const variables = { ...seen, status: seen.status === undefined ? undefined : BigInt(seen.status) };
  const answer = await onSharedThread<Tested>("condition", { condition, variables });
  const { holds, error } = answer.ok ? answer.result : { holds: false, error: `it ${answer.problem}` };
  return error === undefined ? { holds } : { holds, error: oneLine(error, MAX_ERROR_LENGTH) };
}
