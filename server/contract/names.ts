import { patternWords } from "./command-pattern";
import { quote } from "./findings";
import { suggest } from "./nearest";
import { Refusal } from "./scalar";
import { RESERVED_TOOLS } from "./tools";

export const MAX_PATTERN_LENGTH = 1024;
const PROVIDERS = ["anthropic", "openai", "google", "compatible", "replay"] as const;

export const OPERATOR_SETTING =
  "A provider's URL or key belongs in the operator's settings, such as ANTHROPIC_API_KEY or BELAY_COMPATIBLE_BASE_URL, never in a contract. Remove it.";

const TOO_LONG = new Refusal(`this is longer than ${MAX_PATTERN_LENGTH} characters. Split it into several items.`);
const PROVIDER_SETTING = /^(ANTHROPIC|OPENAI|GEMINI|BELAY_COMPATIBLE)_(API_KEY|BASE_URL)$/;
const HOST = /^(?:\*\.)?[a-z\d_][a-z\d_-]*(?:\.[a-z\d_][a-z\d_-]*)*(?::(\d{1,5}))?$/;

export function readChoice<Name extends string>(text: string, names: readonly Name[]): Name | Refusal {
  const name = names.find((candidate) => candidate === text.toLowerCase());
  return name ?? new Refusal(`${quote(text)} is unknown. ${suggest(text, names)}`);
}

export function readPathPattern(text: string): string | Refusal {
  if (text.length > MAX_PATTERN_LENGTH) return TOO_LONG;
  const path = text.replace(/^!/, "");
  const refuse = (cause: string): Refusal => new Refusal(`${quote(text)} ${cause}`);
  if (path === "") return refuse('excludes nothing. Put a path after the "!".');
  if (/^(\/|~\/|~$|[a-z]:[\\/])/i.test(path)) return refuse("is absolute. Write it from the workspace's root.");
  if (path.split("/").includes("..")) return refuse('has ".." in it. Write it from the workspace\'s root.');
  if (/\\(?![[\](){}!?+@])/.test(path)) return refuse('has a backslash in it. Separate folders with "/".');
  if (path.includes("\n")) return refuse('has several lines. Start each path with "- ", as a list.');
  if (path.replace(/\{.*\}|\[.*\]/g, "").includes(",")) {
    return refuse('has a comma in it. Write several paths as a list, and a comma in a name as "[,]".');
  }
  return text;
}

export function readOutputPattern(text: string): string | Refusal {
  if (text.startsWith("!")) return new Refusal(`${quote(text)} only excludes files. Name the files to read.`);
  if (/^[./]*$/.test(text)) return new Refusal(`${quote(text)} is the whole workspace. Name a file or a glob in it.`);
  return readPathPattern(text);
}

/** One file or folder, without `./` or a slash at its end. Brackets and braces are part of its name. */
export function readLiteralPath(text: string): string | Refusal {
  if (/[*?]|^!/.test(text)) return new Refusal(`${quote(text)} is a pattern. Name one file or folder.`);
  const checked = readOutputPattern(text);
  if (checked instanceof Refusal) return checked;
  const names = text.split("/").filter((name) => name !== "" && name !== ".");
  return names.includes(".git") ? new Refusal(`${quote(text)} is inside .git. Use another path.`) : names.join("/");
}

export function readReport(text: string): string | Refusal {
  if (/^tap(1[34])?$/i.test(text)) return "tap";
  if (!/^(junit([ _-]?xml)?|xunit|xml|ctrf|json|true|false|yes|no|stdout)$/i.test(text)) return readOutputPattern(text);
  return new Refusal(
    `${quote(text)} does not say where the report is. Give the file that the command writes, such as reports/junit.xml, or "tap" for standard output.`,
  );
}

export function isSentence(scopeItem: string): boolean {
  return /\s/.test(scopeItem);
}

export function readScopeItem(text: string): string | Refusal {
  return isSentence(text) ? text : readPathPattern(text);
}

export function readCommandPattern(text: string): string | Refusal {
  if (text.length > MAX_PATTERN_LENGTH) return TOO_LONG;
  if (/, /.test(text)) return new Refusal(`${quote(text)} has a comma in it. Write several commands as a list.`);
  if (patternWords(text)) return text;
  return new Refusal(`${quote(text)} is not one program with fixed arguments. Write it like "git push".`);
}

export function readHost(text: string): string | Refusal {
  const host = text.toLowerCase();
  if (/^(true|false|yes|no|on|off|none|all|any|\*)$/.test(host)) {
    return new Refusal(`${quote(text)} is not a host. List each host, or leave the key out for no network.`);
  }
  const match = host.length <= MAX_PATTERN_LENGTH ? HOST.exec(host) : null;
  const port = Number(match?.[1] ?? 1);
  if (match && port >= 1 && port <= 65_535) return host;
  // The value is not repeated, because a URL may hold a password.
  return new Refusal(
    "this is not a host. Write example.com, example.com:8443 or *.example.com, with no URL around it.",
  );
}

export function readModel(text: string): string | Refusal {
  if (/:\/\/|^(sk-|AIza)/.test(text)) return new Refusal(`this is not a model's name. ${OPERATOR_SETTING}`);
  const [written = "", ...rest] = text.split("/");
  const name = rest.join("/").trim();
  if (!name) return new Refusal(`${quote(text)} is not provider/name. The providers are ${PROVIDERS.join(", ")}.`);
  const provider = readChoice(written.trim(), PROVIDERS);
  return provider instanceof Refusal ? new Refusal(`the provider ${provider.message}`) : `${provider}/${name}`;
}

export function readVariableName(text: string): string | Refusal {
  if (PROVIDER_SETTING.test(text)) return new Refusal(`${text} cannot be set here. ${OPERATOR_SETTING}`);
  if (/^[A-Za-z_]\w*$/.test(text) && text !== "__proto__") return text;
  return new Refusal(`${quote(text)} is not a variable's name. Use letters, digits and "_", with no digit first.`);
}

/** A built-in tool's name is read in any letter case. */
export function readToolMention(text: string): string {
  return RESERVED_TOOLS.find((name) => name === text.toLowerCase()) ?? text;
}
