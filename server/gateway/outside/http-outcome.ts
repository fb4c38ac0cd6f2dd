import { onlyReads } from "@/server/outbound/redirects";
import { testCondition } from "./conditions";
import { isSuccess, type ReadReply } from "./reply";
import type { Sent } from "./source";
import type { Values } from "./template";

/** With these a service says that it did not start on the request. Any other 5xx may come after the work. */
const TURNED_AWAY = [501, 503];

interface Asked {
  method: string;
  success: string | undefined;
  values: Values;
  /** The reply came from another address than the one that was asked. */
  redirected: boolean;
}

/** What a reply says about the call. */
export async function outcomeOfReply(reply: ReadReply, { method, success, values, redirected }: Asked): Promise<Sent> {
  const { status, text, body, leftOut } = reply;
  const result = text?.trim() ? body : undefined;
  const as = (outcome: Sent["outcome"], ...remarks: string[]): Sent => ({
    outcome,
    detail: [`The service answered ${status}.`, leftOut, ...remarks].filter(Boolean).join(" "),
    output: text?.trim() ? text : undefined,
    result,
  });

  // The first address may have done the work, and the last may be a sign-in page. Only `success` can tell.
  const isHearsay = redirected && values.key !== undefined;
  if (isHearsay && (success === undefined || !isSuccess(status))) {
    return as("unclear", "That came after a redirect, so it does not show what became of the call.");
  }
  if (status >= 500 && !TURNED_AWAY.includes(status)) return as("unclear");
  if (status >= 400) return as("failed", adviceOn(reply));
  if (!isSuccess(status)) {
    return as(onlyReads(method) ? "failed" : "unclear", "That is a redirect, which was not followed.");
  }
  if (success !== undefined) {
    const { holds, error } = await testCondition(success, { ...reply, ...values, result });
    if (error) return as("unclear", `Its sign of success, ${success}, could not be checked: ${error}.`);
    if (!holds) return as("failed", `The reply does not show success (${success}). Read it before you call again.`);
  }
  return as(status === 202 ? "accepted" : "done");
}

function adviceOn({ status, headers }: ReadReply): string {
  if (status === 401 || status === 403) return "It refuses this tool's access. Go on without it, or finish and say so.";
  if (status === 501) return "It does not support this call. Go on without it.";
  if (![408, 429, 503].includes(status)) return "It refused the call. Check the arguments before you call again.";
  const seconds = /^\d{1,6}$/.exec(headers["retry-after"] ?? "")?.[0];
  return `It is busy. You may call again ${seconds ? `in ${seconds} s` : "later"}.`;
}
