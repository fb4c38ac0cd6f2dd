import { cannotFail } from "./cannot-fail";
import type { Check } from "./contract";
import { type Finding, quote, type Span } from "./findings";
import { isSentence } from "./names";
import type { Placed } from "./read-tree";
import type { TextNode } from "./yaml-tree";

export interface PlacedCheck {
  check: Check;
  span: Span;
}

const PATH_FIELDS = ["scope.path", "constraints.protect", "approval_required.path"];
const FILE_FIELDS = ["acceptance.file", "acceptance.markdown"];
const SCRIPT_FIELDS = [
  "acceptance.run",
  "acceptance.scan.run",
  "acceptance.metric.run",
  "workspace.setup",
  "workspace.services.run",
];
const LOOKS_LIKE_COMMAND = /^(\.\/|(npm|npx|pnpm|yarn|node|git|cargo|go|pytest|python3?|make|mvn|rm)( |$))(.*[^.])?$/;

/** Things that are valid, but probably do not mean what their author thinks. */
export function findWarnings(text: string, placed: Placed[], checks: PlacedCheck[]): Finding[] {
  const warnings = placed.flatMap(({ field, node }) => {
    const message = node.kind === "text" && (yamlSurprise(text, field, node) ?? valueSurprise(field, node.text.trim()));
    return message ? [{ span: node.span, message }] : [];
  });
  for (const { check, span } of checks.filter((each) => cannotFail(each.check))) {
    const message = `the check ${quote(check.name)} cannot fail, so it is no evidence. Remove what hides its exit code, such as "|| true".`;
    warnings.push({ span, message });
  }
  if (!placed.some(({ field }) => field === "acceptance")) {
    warnings.push({
      span: placed.find(({ field }) => field === "objective")?.node.span ?? [0, 0],
      message: 'the contract has no acceptance item, so a run can never be verified. Add a check under "acceptance".',
    });
  }
  return warnings;
}

function yamlSurprise(text: string, field: string, { plain, span: [start, end] }: TextNode): string | undefined {
  if (!plain) return undefined;
  if (/^ #[^\s#]/.test(text.slice(end, end + 3))) {
    return 'YAML reads " #" as the start of a comment, so the text ends there. Put it in quotes to keep the rest.';
  }
  if (/^-[^\s-]/.test(text.slice(start, end)) && !field.startsWith("workspace.env")) {
    return 'this is read as text that starts with "-". Put a space after the dash to make it a list item.';
  }
  if (SCRIPT_FIELDS.includes(field) && text.slice(start, end).includes("\n")) {
    return 'YAML joins these lines into one command. Write "|" after the key to keep them apart.';
  }
  return undefined;
}

function valueSurprise(field: string, value: string): string | undefined {
  const shown = quote(value);
  if (field === "acceptance" && LOOKS_LIKE_COMMAND.test(value)) {
    return `${shown} is read as a sentence, and is not run. Put "run: " before it to make it a check.`;
  }
  if (field === "approval_required" && LOOKS_LIKE_COMMAND.test(value)) {
    return `${shown} is read as a sentence, and holds no call. Put "command: " before it to make it a rule.`;
  }
  if (field === "approval_required" && /^(the )?plans?\.?$/i.test(value)) {
    return `${shown} is read as a sentence, and holds no call. Write "plan: true" to make it a rule.`;
  }
  if (field === "approval_required" && !isSentence(value) && /[/*]/.test(value)) {
    return `${shown} is read as a sentence, and holds no call. Put "path: " before it to make it a rule.`;
  }
  if (field === "scope" && isSentence(value) && /^\S*[/*]/.test(value) && /[/*.][^\s.]+$|\/$/.test(lastWord(value))) {
    return `${shown} has a space, so it is read as a sentence and is not enforced. Write one path an item, with "path: " before one that has spaces.`;
  }
  const isPath =
    PATH_FIELDS.includes(field) || FILE_FIELDS.includes(field) || (field === "scope" && !isSentence(value));
  if (isPath && (/[^./][.。]$/.test(value) || (isSentence(value) && !/[/.]/.test(value)))) {
    return `${shown} is read as one path. If it is a sentence or several paths, give each an item of its own.`;
  }
  if (PATH_FIELDS.includes(field) && /^\*\.\w+$/.test(value)) {
    return `${shown} matches only at the workspace's root. Write ${quote(`**/${value}`)} for every folder.`;
  }
  if (SCRIPT_FIELDS.includes(field) && /(^|[\s=])[“‘]/.test(value)) {
    return "the shell does not read curly quotes as quotes. Use straight ones.";
  }
  if (field === "workspace.source" && /^\w+:\/\/[^/@:]*:[^/@]*@/.test(value)) {
    return "this URL holds a password, which everyone who reads the contract can see. Use a git credential helper.";
  }
  return undefined;
}

function lastWord(text: string): string {
  return text.slice(-200).split(/\s/).at(-1) ?? "";
}
