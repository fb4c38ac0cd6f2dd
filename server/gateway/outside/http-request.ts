import { oneLine } from "@/server/base/visible";
import { namesIn } from "@/server/contract/templates";
import type { Args, HttpTool } from "@/server/contract/tools";
import type { Request } from "@/server/outbound/exchange";
import type { Vault } from "@/server/secrets/vault";
import { type Filled, fillHeaders, fillUrl, type Values, withinLength } from "./template";

const WITHOUT_BODY = ["GET", "HEAD", "DELETE"];

export type Declared = HttpTool["http"];
type DryRun = NonNullable<HttpTool["behaviour"]["dryRun"]>;
export type Built = Pick<Request, "url" | "method" | "headers" | "body">;

/** A declared request with a call's values in it. `sent` travels as its body, or else in its query. */
export async function buildRequest(
  { method, url: template, headers: declared }: Declared,
  values: Values,
  sent: Args,
  vault: Vault,
): Promise<Filled<Built>> {
  const hasBody = !WITHOUT_BODY.includes(method);
  const filled = await fillUrl(template, values, vault);
  const url = filled.ok && !hasBody ? withQuery(filled.value, unusedBy(template, sent)) : filled;
  if (!url.ok) return url;
  // A dry run and a precondition have no key, and go without the headers that would carry it.
  const wanted = Object.entries(declared).filter(([, value]) => values.key || !namesIn(value).includes("key"));
  const own = await fillHeaders(Object.fromEntries(wanted), new URL(url.value.origin), vault, values);
  if (!own.ok) return own;
  const headers = {
    accept: "application/json, */*;q=0.5",
    ...(hasBody && { "content-type": "application/json" }),
    ...own.value,
  };
  return {
    ok: true,
    value: { method, url: url.value.href, headers, body: hasBody ? JSON.stringify(sent) : undefined },
  };
}

/** A tool's headers hold its credentials, which are for its own origin alone. */
export function headersFor(url: string, own: Pick<Declared, "url" | "headers">): Record<string, string> {
  return new URL(url).origin === new URL(own.url).origin ? own.headers : {};
}

/** Nobody has approved a dry run, so no argument, however it is spelt, may contradict what makes it one. */
export function dryRunArguments(args: Args, real: Declared, { url, args: changed = {} }: DryRun): Args {
  const { searchParams: usual } = new URL(real.url);
  const added = [...new URL(url ?? real.url).searchParams]
    .filter(([name, value]) => usual.get(name) !== value && !value.includes("${"))
    .map(([name]) => name);
  const marks = new Set([...added, ...Object.keys(changed)].map(parameterOf));
  return { ...Object.fromEntries(Object.entries(args).filter(([name]) => !marks.has(parameterOf(name)))), ...changed };
}

function unusedBy(template: string, args: Args): [string, unknown][] {
  const used = namesIn(template).flatMap((name) => (name.startsWith("args.") ? [name.split(".")[1]] : []));
  return Object.entries(args).filter(([name, value]) => value !== null && !used.includes(name));
}

function withQuery(url: URL, args: [string, unknown][]): Filled<URL> {
  const fixed = new Set([...url.searchParams.keys()].map(parameterOf));
  const added = new URLSearchParams();
  for (const [name, value] of args) {
    if (fixed.has(parameterOf(name))) {
      return { ok: false, problem: `The tool sets "${oneLine(name, 80)}" itself. Leave that argument out.` };
    }
    for (const each of [value].flat()) added.append(name, typeof each === "string" ? each : JSON.stringify(each));
  }
  url.search = [url.search.slice(1), added.toString()].filter(Boolean).join("&");
  return withinLength(url);
}

/** Some servers read `Tenant`, `tenant[]` and ` tenant` as `tenant`, and `a.b` as `a_b`. */
function parameterOf(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/\[\d*\]|\0.*/gs, "")
    .replace(/[ .]/g, "_");
}
