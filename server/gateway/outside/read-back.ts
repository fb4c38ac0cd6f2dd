import { requestOf } from "@/server/contract/tool-reach";
import type { Args } from "@/server/contract/tools";
import { exchange } from "@/server/outbound/exchange";
import type { Effect } from "@/server/run/effects";
import type { ToolFacts } from "@/server/run/rights";
import { testCondition, type Tested } from "./conditions";
import { buildRequest, headersFor } from "./http-request";
import { isSuccess, MAX_REPLY_BYTES, readReply, type ReadReply } from "./reply";
import type { Supplies } from "./source";
import type { Filled, Values } from "./template";

const MAX_LOOK_UP_MS = 30_000;
const NAMES_STATUS = /(?<![.\w'"])status\b/;

export interface Looking extends Pick<Supplies, "settings" | "recorder" | "vault"> {
  signal: AbortSignal;
}

/** `open`: the look-up failed, or showed nothing either way. */
export interface Finding {
  answer: "yes" | "no" | "open";
  /** One sentence, redacted. */
  detail: string;
  result?: unknown;
}

interface LookedUp extends ReadReply {
  /** It came from another address than the one asked, which may be a sign-in page. */
  redirected: boolean;
}

/** Why the call must not be sent: the first precondition that does not hold, or cannot be checked. */
export async function unmetPrecondition(looking: Looking, tool: ToolFacts, args: Args): Promise<string | undefined> {
  for (const { url, require, reason } of tool.behaviour.preconditions) {
    const unchecked = (why: string): string =>
      `The call was not sent, because its precondition ${require} could not be checked. ${why}`;
    const reply = url === undefined ? undefined : await lookUp(looking, tool, url, { args });
    if (reply?.ok === false) return unchecked(reply.problem);
    const { holds, error } = await (reply
      ? testReply(require, reply.value, { args })
      : testCondition(require, { args }));
    if (error) return unchecked(`${error}.`);
    if (!holds) return `The call was not sent. ${reason ?? `Its precondition ${require} does not hold.`}`;
  }
  return undefined;
}

/** One GET of `confirm.url`. `yes`: `until` holds. `no`: `failed` holds. */
export async function confirmation(looking: Looking, tool: ToolFacts, effect: Effect): Promise<Finding> {
  const { url, until, failed } = tool.behaviour.confirm ?? {};
  if (url === undefined) return open("The tool names nothing to poll.");
  const values = { args: effect.args, result: effect.result, key: effect.id };
  const reply = await lookUp(looking, tool, url, values);
  if (!reply.ok) return open(reply.problem);

  const failure = failed === undefined ? undefined : await testReply(failed, reply.value, values);
  const success = await testReply(until, reply.value, values);
  if (failure?.holds && success.holds && until) return open("The service shows both success and failure.");
  if (failure?.holds) return { answer: "no", detail: `The service shows that it failed: ${failed}.` };
  // With no `until`, `failed` is all that tells a good reply from a bad one.
  const error = success.error ?? (until ? undefined : failure?.error);
  if (error) return open(`The confirmation could not be checked. ${error}.`);
  if (!success.holds) return open(`The service does not show ${until} yet.`);
  return { answer: "yes", detail: `Read back: ${until ?? `the service answered ${reply.value.status}`}.` };
}

/** One GET of `reconcile.url`: whether an effect whose answer was lost took place. */
export async function reconciliation(looking: Looking, tool: ToolFacts, effect: Effect): Promise<Finding> {
  const { url, found } = tool.behaviour.reconcile ?? {};
  if (url === undefined) return open("The tool names no way to look it up.");
  const values = { args: effect.args, key: effect.id };
  const reply = await lookUp(looking, tool, url, values);
  if (!reply.ok) return open(reply.problem);

  const { status, redirected, body, text } = reply.value;
  const absent: Finding = { answer: "no", detail: "Its answer was lost, and the service has no record of it." };
  if (status === 404 && !redirected) return absent;
  if (!isSuccess(status)) return open(`The look-up answered ${status}.`);
  const { holds, error } = await testReply(found, reply.value, values);
  if (error) return open(`The look-up shows nothing either way. ${error}.`);
  if (!holds) return absent;
  const result = text?.trim() ? body : undefined;
  return { answer: "yes", detail: "Its answer was lost, but a look-up found it.", result };
}

function open(detail: string): Finding {
  return { answer: "open", detail };
}

/** An error page proves nothing, so a reply other than 2xx counts only for a condition that asks about `status`. */
async function testReply(condition: string | undefined, reply: LookedUp, values: Values): Promise<Tested> {
  const unusable = (error: string): Tested => ({ holds: false, error });
  if (!isSuccess(reply.status) && !NAMES_STATUS.test(condition ?? "")) {
    return unusable(`The look-up answered ${reply.status}`);
  }
  if (condition === undefined) return reply.redirected ? unusable("The look-up was redirected") : { holds: true };
  const tested = await testCondition(condition, { ...reply, ...values });
  return tested.error && reply.leftOut ? unusable(reply.leftOut.replace(/\.$/, "")) : tested;
}

async function lookUp(looking: Looking, tool: ToolFacts, url: string, values: Values): Promise<Filled<LookedUp>> {
  const { settings, recorder, vault, signal } = looking;
  const { declaration } = recorder.run.pinnedTools.find((each) => each.declaration.name === tool.source) ?? {};
  const own = declaration && requestOf(declaration);
  const headers = own ? headersFor(url, own) : {};
  const request = await buildRequest({ method: "GET", url, headers }, values, {}, vault);
  if (!request.ok) return request;
  const timeoutMs = Math.min(tool.behaviour.timeoutMs, MAX_LOOK_UP_MS);
  const answer = await exchange({ ...request.value, timeoutMs, maxBytes: MAX_REPLY_BYTES, signal }, settings);
  if (answer.kind !== "reply") return { ok: false, problem: `The look-up failed: ${vault.redact(answer.problem)}.` };
  return { ok: true, value: { ...readReply(answer.reply, vault), redirected: answer.reply.url !== request.value.url } };
}
