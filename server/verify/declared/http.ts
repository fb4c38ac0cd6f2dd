import type { HttpCheck } from "@/server/contract/kinds/http";
import type { DeclaredContext, Finding } from "./context";
import { get } from "./get";
import type { Reach } from "@/server/outbound/way";
import { type Answer, readBack } from "./read-back";
import { Secrets } from "./secrets";

export async function checkHttp(check: HttpCheck, context: DeclaredContext): Promise<Finding> {
  const secrets = new Secrets(context);
  const filled = Object.entries(check.headers).map(([name, value]) => [name.toLowerCase(), secrets.fill(value)]);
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
  return readBack(check, context, { secrets, ask });
}
