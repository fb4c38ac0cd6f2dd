import { namesIn, PLACEHOLDER } from "@/server/contract/templates";
import type { Args } from "@/server/contract/tools";
import type { Vault } from "@/server/secrets/vault";

const MAX_URL_LENGTH = 8192;

export interface Values {
  args?: Args;
  result?: unknown;
  key?: string;
}

/** `problem` is one or two sentences, and never holds a secret. */
export type Filled<Value> = { ok: true; value: Value } | { ok: false; problem: string };

type Secrets = Pick<Vault, "reveal">;

/** The value of a name such as `args.lines.0.id`. Secrets are not among the values. */
export function valueAt(name: string, values: Values): Filled<unknown> {
  let value: unknown = values;
  for (const step of name.split(".")) {
    value = typeof value === "object" && value && Object.hasOwn(value, step) ? (value as Args)[step] : undefined;
  }
  return value === undefined ? refuse(`The tool needs ${name}, which has no value.`) : { ok: true, value };
}

/** Fills a text that goes in no URL or header. */
export function fillText(template: string, values: Values): Filled<string> {
  const texts = textsOf(namesIn(template), values);
  return texts.ok ? { ok: true, value: substitute(template, texts.value) } : texts;
}

/** No value can add a segment or a parameter, or lead to another path. */
export async function fillUrl(template: string, values: Values, vault: Secrets): Promise<Filled<URL>> {
  const found = await textsFor(template, values, new URL(new URL(template).origin), vault);
  if (!found.ok) return found;
  const texts = found.value;
  const [broken] = [...texts].find(([, text]) => /\p{Surrogate}/u.test(text)) ?? [];
  if (broken) return refuse(`${broken} goes in a URL, so it must be whole Unicode text.`);

  for (const segment of template.split("?")[0]?.split("/") ?? []) {
    const [name] = namesIn(segment);
    // Many servers decode a slash before they resolve the dots around it.
    if (name && /^$|(^|[/\\])(\.|%2e){1,2}([/\\;]|$)/i.test(substitute(segment, texts))) {
      return refuse(`${name} goes in a URL's path, so it cannot be empty, "." or "..".`);
    }
  }
  return withinLength(new URL(substitute(template, texts, encodeURIComponent)));
}

export function withinLength(url: URL): Filled<URL> {
  if (url.href.length <= MAX_URL_LENGTH) return { ok: true, value: url };
  return refuse(`The URL would be over ${MAX_URL_LENGTH} characters. Give shorter values.`);
}

/** The headers with their names in lower case. A secret is filled in only if it may be sent to `destination`. */
export async function fillHeaders(
  headers: Record<string, string>,
  destination: URL,
  vault: Secrets,
  values: Values = {},
): Promise<Filled<Record<string, string>>> {
  const filled = new Map<string, string>();
  for (const [header, template] of Object.entries(headers)) {
    const texts = await textsFor(template, values, destination, vault);
    if (!texts.ok) return texts;
    const [unfit] = [...texts.value].find(([, text]) => /[^\t -~]/.test(text)) ?? [];
    if (unfit) return refuse(`${unfit} goes in the header ${header}, so it must be one line of ASCII.`);
    filled.set(header.toLowerCase(), substitute(template, texts.value));
  }
  return { ok: true, value: Object.fromEntries(filled) };
}

/** One pass, so a value that looks like a template stays text. */
function substitute(template: string, texts: Map<string, string>, encode = (text: string): string => text): string {
  return template.replace(PLACEHOLDER, (_, name: string) => encode(texts.get(name) ?? ""));
}

function textsOf(names: string[], values: Values): Filled<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const name of names) {
    const found = valueAt(name, values);
    if (!found.ok) return found;
    if (typeof found.value === "object") return refuse(`${name} must be text, a number, true or false.`);
    texts.set(name, String(found.value));
  }
  return { ok: true, value: texts };
}

async function textsFor(
  template: string,
  values: Values,
  destination: URL,
  vault: Secrets,
): Promise<Filled<Map<string, string>>> {
  const names = namesIn(template);
  const secrets = names.filter((name) => name.startsWith("secrets."));
  const texts = textsOf(
    names.filter((name) => !secrets.includes(name)),
    values,
  );
  if (!texts.ok) return texts;
  for (const name of secrets) {
    const revealed = await vault.reveal(name.slice("secrets.".length), destination);
    if (!revealed.ok) return revealed;
    texts.value.set(name, revealed.value);
  }
  return texts;
}

function refuse(problem: string): Filled<never> {
  return { ok: false, problem };
}
