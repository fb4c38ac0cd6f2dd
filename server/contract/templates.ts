import { quote } from "./findings";
import { nearest } from "./nearest";
import { Refusal } from "./scalar";

export const PLACEHOLDER = /\$\{([^{}]*)\}/g;

const FORMS = {
  args: { pattern: /^args(\.[^\s./?]+)+$/, shown: "${args.NAME}" },
  result: { pattern: /^result(\.[^\s./?]+)*$/, shown: "${result.NAME}" },
  key: { pattern: /^key$/, shown: "${key}" },
  secrets: { pattern: /^secrets\.[A-Za-z_]\w*$/, shown: "${secrets.NAME}" },
};

/** What a template can be filled from. */
export type Root = keyof typeof FORMS;

/** The names between `${` and `}`, such as `args.customer.id`. */
export function namesIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
}

export function readTemplate(text: string, roots: Root[]): string | Refusal {
  if (roots.length === 0 && text.includes("${")) return new Refusal('nothing is filled in here. Remove the "${…}".');
  const help = `Use ${roots.map((root) => FORMS[root].shown).join(", ")}.`;
  if (text.replace(PLACEHOLDER, "").includes("${")) return new Refusal(`a "\${" is not closed by one "}". ${help}`);
  const unknown = namesIn(text).find((name) => !roots.some((root) => FORMS[root].pattern.test(name)));
  if (unknown === undefined) return text;
  const likely = nearest(unknown.split(".")[0] ?? "", roots) as Root | undefined;
  const fix = likely ? `Write it like ${FORMS[likely].shown}.` : help;
  return new Refusal(`${quote(`\${${unknown}}`)} cannot be filled in here. ${fix}`);
}

/** No refusal repeats the value, because a URL may hold a password. */
export function readUrlTemplate(text: string, roots: Root[]): string | Refusal {
  const read = readTemplate(text, roots);
  if (read instanceof Refusal) return read;
  if (/^[^/]*(\/\/[^/?]*)?/.exec(text)?.[0].includes("${")) {
    return new Refusal("nothing is filled into a URL's scheme, host or port. Write them out, up to the next slash.");
  }
  if (!/^https?:\/\/[^\s\\/][^\s\\]*$/i.test(text) || !URL.canParse(text)) {
    return new Refusal("this is not a web address. Write it like https://billing.example/invoices.");
  }
  if (text.includes("#")) return new Refusal('what follows "#" is never sent. Remove it, or write "%23".');
  const { username, password } = new URL(text);
  return username || password ? new Refusal("this URL holds a login. Send it in a header, as a secret.") : text;
}

/** Every text in a JSON value, keys aside. */
export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
