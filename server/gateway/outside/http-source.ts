import canonicalize from "canonicalize";
import { sha256 } from "@/server/base/digest";
import { actionOf } from "@/server/contract/tool-reach";
import type { Args, HttpTool } from "@/server/contract/tools";
import { exchange } from "@/server/outbound/exchange";
import { authorityOf } from "@/server/outbound/host-rules";
import type { PinnedTool, ToolFacts } from "@/server/run/rights";
import { outcomeOfReply } from "./http-outcome";
import { buildRequest, type Declared, dryRunArguments, headersFor } from "./http-request";
import { MAX_REPLY_BYTES, readReply } from "./reply";
import type { Sending, Sent, Supplies, ToolSource } from "./source";
import type { Filled } from "./template";

type Needs = Pick<Supplies, "settings" | "vault">;

export function httpSource(tool: HttpTool, level: PinnedTool["level"], needs: Needs): ToolSource {
  const { http, behaviour } = tool;
  return {
    touchesWorkspace: false,
    list: async () => ({ ok: true, tools: [factsOf(tool, level)] }),
    send: (_facts, args, sending) => call(tool, http, args, sending, needs),
    async dryRun(_facts, args, signal) {
      if (!behaviour.dryRun) return notSent("The tool declares no dry run.");
      const { method = http.method, url = http.url, headers } = behaviour.dryRun;
      const declared = { method, url, headers: { ...headersFor(url, http), ...headers } };
      // `success` describes the reply to the real call.
      const tried = { ...tool, behaviour: { ...behaviour, success: undefined } };
      return call(tried, declared, dryRunArguments(args, http, behaviour.dryRun), { signal }, needs);
    },
    close: async () => {},
  };
}

export function factsOf(tool: HttpTool, level: PinnedTool["level"]): ToolFacts {
  const { name, description, input, risk, http, behaviour } = tool;
  return {
    name,
    description: description || `Sends a ${http.method} request to ${new URL(http.url).host}.`,
    input,
    kind: "http",
    source: name,
    risk,
    riskSetBy: level,
    definition: sha256(canonicalize(tool) ?? ""),
    host: authorityOf(new URL(http.url)),
    action: actionOf(tool),
    behaviour,
  };
}

async function call(
  tool: HttpTool,
  declared: Declared,
  args: Args,
  { key, beforeSend, signal }: Sending,
  needs: Needs,
): Promise<Sent> {
  const { settings, vault } = needs;
  const { timeoutMs, success } = tool.behaviour;
  const values = { args, key };
  const request = await buildRequest(declared, values, args, vault);
  if (!request.ok) return notSent(request.problem);
  const own = await effectHeaders(tool, key, needs);
  if (!own.ok) return notSent(own.problem);

  const headers = { ...request.value.headers, ...own.value };
  const answer = await exchange(
    { ...request.value, headers, timeoutMs, maxBytes: MAX_REPLY_BYTES, beforeSend, signal },
    settings,
  );
  if (answer.kind === "reply") {
    const redirected = answer.reply.url !== request.value.url;
    return outcomeOfReply(readReply(answer.reply, vault), { method: declared.method, success, values, redirected });
  }
  const problem = vault.redact(answer.problem);
  if (answer.kind === "lost") return { outcome: "silent", detail: `The call was sent, but got no answer: ${problem}.` };
  const advice = answer.lasting ? "Go on without it, or finish and say so." : "You may call again later.";
  return { outcome: "failed", detail: `The call was not sent: ${problem}. ${advice}` };
}

/** An effect whose callback could never be taken would stay unconfirmed, so it is not sent. */
async function effectHeaders(
  { behaviour: { confirm } }: HttpTool,
  key: string | undefined,
  { settings, vault }: Needs,
): Promise<Filled<Record<string, string>>> {
  if (key === undefined) return { ok: true, value: {} };
  if (confirm?.callback === undefined) return { ok: true, value: { "idempotency-key": key } };
  const address = settings.env.BELAY_PUBLIC_URL?.trim() ?? "";
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    const problem = 'Its callback has no address to go to. The operator must run "belay up", or set BELAY_PUBLIC_URL.';
    return { ok: false, problem };
  }
  const secret = await vault.reveal(confirm.callback, null);
  if (!secret.ok) return secret;
  const callback = `${new URL(address).origin}/api/callbacks/${key}`;
  return { ok: true, value: { "idempotency-key": key, "belay-callback-url": callback } };
}

function notSent(problem: string): Sent {
  return { outcome: "failed", detail: `The call was not sent. ${problem}` };
}
