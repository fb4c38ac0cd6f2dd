import type { HttpCheck } from "@/server/contract/kinds/http";
import type { DeclaredContext, Finding } from "./context";
import { fillSecrets } from "./fill-secrets";
import { get } from "./get";
import type { Reach } from "@/server/outbound/way";
import { type Answer, readBack } from "./read-back";

export async function checkHttp(check: HttpCheck, context: DeclaredContext): Promise<Finding> {
  const filling = { vault: context.vault, destination: new URL(check.url) };
  const filled: [string, string][] = [];
  for (const [name, value] of Object.entries(check.headers)) {
    filled.push([name.toLowerCase(), await fillSecrets(value, filling)]);
  }
  const ask = async (reach: Reach): Promise<Answer> => {
    const reply = await get(check.url, {
      reach,
      headers: Object.fromEntries(filled),
      readBody: true,
      signal: context.signal,
    });
    if ("problem" in reply) return reply;
    // Only the headers that the condition names, since others may hold a session.
    const named = Object.entries(reply.headers).filter(([name]) => check.condition.toLowerCase().includes(name));
    const headers = named.map(([name, value]) => `, ${name}: ${value}`).join("");
    return { data: reply, shown: `It answered ${reply.status}${headers}, with ${reply.text.trim() || "no body"}` };
  };
  return readBack(check, context, { redact: context.vault.redact, ask });
}
