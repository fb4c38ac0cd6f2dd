import { quote } from "./findings";
import { OPERATOR_SETTING } from "./names";
import { nearest } from "./nearest";
import { fieldsOf } from "./shapes";
import { writtenSchema } from "./written";

const PROVIDER_KEY = /(api|base)[_-]?(key|url|base)$/i;
const AGENT_CONNECTION = /^(url|key|token|secret|endpoint|host)$/i;

const FIELDS = fieldsOf(writtenSchema).map(({ path }) => path);

/** Words that people reach for, and the key that they stand for where it is valid. */
const SYNONYMS: [RegExp, string][] = [
  [/^(goal|task|prompt)$/, "objective"],
  [/^(checks?|tests?|acceptance.criteria)$/, "acceptance"],
  [/^approvals$/, "approval_required"],
  [/^(command|cmd|script)$/, "run"],
  [/^(repo|repository)$/, "source"],
  [/^(branch|commit|tag)$/, "ref"],
  [/^environment$/, "env"],
  [/^(file.)?exists$/, "file"],
  [/^json.?schema$/, "json"],
  [/^(sarif|security)$/, "scan"],
  [/^(sarif|output)$/, "report"],
  [/^read.?back$/, "http"],
  [/^(file|files)$/, "path"],
  [/^(database|dsn)$/, "url"],
  [/^(assert|condition)$/, "expect"],
  [/^(if|condition)$/, "when"],
  [/^(action|effect|decision|outcome)$/, "then"],
  [/^(policy|policies)$/, "rules"],
  [/^retries$/, "reruns"],
  [/^(cost|dollars)$/, "usd"],
];

export function likelyKey(key: string, validKeys: string[]): string | undefined {
  const synonym = SYNONYMS.find(([words, name]) => words.test(key.toLowerCase()) && validKeys.includes(name));
  return synonym?.[1] ?? nearest(key, validKeys);
}

/** Where a key that is misplaced would be valid, in words. The many keys of a tool are offered only inside one. */
export function homesOf(key: string, parent = ""): string[] {
  return FIELDS.map((path) => path.split("."))
    .filter((keys) => keys.at(-1) === key.toLowerCase())
    .filter((keys) => keys.length === 1 || keys[0] !== "tools" || parent.startsWith("tools"))
    .filter((keys) => keys.length === 1 || keys[0] !== "policy")
    .map((keys) => (keys.length === 1 ? "at the top level" : `under "${keys.slice(0, -1).join(".")}"`));
}

export function explainUnknownKey(key: string, parent: string, validKeys: string[]): string {
  const unknown = `unknown key ${quote(key)}.`;
  if (PROVIDER_KEY.test(key) || (parent === "agent" && AGENT_CONNECTION.test(key))) {
    return `${unknown} ${OPERATOR_SETTING}`;
  }
  if (/^\/[/*]/.test(key)) return 'only "#" starts a comment here. Remove this one.';
  if (/^\d+$/.test(key)) return `${unknown} Inside { }, a comma ends the value. Write a number like 0.50 or 1000.`;
  if (/^\w+[:=]/.test(key)) return `${unknown} Put a colon and a space between a key and its value.`;
  const likely = likelyKey(key, validKeys);
  // Rules also stand in files of their own, where the rest of a contract is no help.
  const homes = parent.startsWith("policy") ? [] : homesOf(key, parent);
  if (homes.length > 0 && !(likely && parent)) return `${unknown} It belongs ${homes.join(" or ")}.`;
  if (likely) return `${unknown} Did you mean "${likely}"?`;
  return `${unknown} Use one of: ${validKeys.join(", ")}.`;
}
