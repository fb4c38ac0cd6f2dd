import { oneLine } from "@/server/base/visible";
import { componentOf, COMPONENTS, plainPath } from "@/server/harness/components";
import { textOf, type HarnessFile } from "@/server/harness/files";
import { whyNoSuchPath } from "@/server/harness/paths";
import { PLAYBOOK_NAME } from "@/server/harness/playbook";
import type { FileEdit } from "@/server/harness/validate";
import { BUILT_IN_MARK } from "@/server/run/harness";
import {
  MAX_PROPOSAL_CHARACTERS,
  MAX_PROPOSAL_EDITS,
  MAX_PROPOSER_SKILL_CHARACTERS,
  type Evidence,
  type Ground,
  type ProposalBody,
  type ProposedEdit,
} from "@/server/run/improvements";
import { sum } from "../evals/statistics";
import type { HeldOutNames } from "./held-out-names";
import type { Example } from "./mine";
import { MAX_REPLY_BYTES, RATIONALE_CHARACTERS, readAnswer, TITLE_CHARACTERS, type Answer } from "./reply";

/** The share of their pairs of words that two proposals have in common, from which they are one. */
const ALIKE = 0.8;
const LABEL = /^\s*\[?(R\d+)\.(\d+)\]?\s*$/i;
const PLAYBOOK_PATH = `${COMPONENTS.memory.home}${PLAYBOOK_NAME}.md`;

export interface Bounds {
  files: HarnessFile[];
  heldIn: string[];
  heldOut: HeldOutNames;
  examples: Example[];
  /** The proposals that must not be made again. */
  tried: ProposalBody[];
}

export interface Refusal {
  ground: Ground;
  reason: string;
  body?: ProposalBody;
}

export interface Admitted {
  body: ProposalBody;
  /** Still to pass `validateHarness`. */
  edits: FileEdit[];
  skill: Answer["skill"];
}

/** Rules on a proposer's reply before anything is saved or run. */
export function guard(reply: string, bounds: Bounds): Admitted | Refusal {
  if (Buffer.byteLength(reply) > MAX_REPLY_BYTES) {
    return { ground: "too_large", reason: `The reply has over ${MAX_REPLY_BYTES} bytes.` };
  }
  const answer = readAnswer(reply);
  if (typeof answer === "string") return { ground: "unusable", reason: answer };
  const body = bodyOf(answer, bounds.examples);
  const refusal =
    namesHeldOut(answer, bounds) ?? forbidden(body) ?? tooLarge(body, answer) ?? unfounded(body, answer, bounds);
  if (refusal) return { ...refusal, body };
  const edits = applied(body.edits, bounds.files);
  if (typeof edits === "string") return { ground: "invalid", reason: edits, body };
  const twin = bounds.tried.find((other) => likeness(body.edits, other.edits) >= ALIKE);
  if (twin) return { ground: "duplicate", reason: `It is nearly the same as "${twin.title}".`, body };
  return { body, edits, skill: answer.skill };
}

function bodyOf({ title, rationale, edits, evidence, fixes, risks }: Answer, examples: Example[]): ProposalBody {
  return {
    title: oneLine(title, TITLE_CHARACTERS),
    rationale: oneLine(rationale ?? "", RATIONALE_CHARACTERS),
    edits: edits.map(({ path, old, text }) => ({ path, old: old || undefined, text })),
    evidence: [...new Set(evidence)].flatMap((label) => eventAt(label, examples) ?? []),
    prediction: { fixes: [...new Set(fixes)], risks: [...new Set(risks)].filter((name) => !fixes?.includes(name)) },
  };
}

function eventAt(label: string, examples: Example[]): Evidence | undefined {
  const [, run, seq] = LABEL.exec(label.toUpperCase()) ?? [];
  const example = examples.find((each) => each.label === run && each.steps.some((step) => step.seq === Number(seq)));
  return example && { runId: example.runId, seq: Number(seq), case: example.case };
}

function namesHeldOut(answer: Answer, { heldOut }: Bounds): Refusal | undefined {
  const { title, rationale, edits, evidence, fixes, risks, skill } = answer;
  const chosen = edits.flatMap(({ path, text }) => {
    const component = componentOf(path);
    return [text, component ? path.slice(COMPONENTS[component].home.length) : path];
  });
  // The label R1.7 does not name a case that is called 7.
  const cited = evidence?.filter((label) => !LABEL.test(label));
  const written = [title, rationale, ...chosen, cited, fixes, risks, skill?.name, skill?.text].flat();
  if (!written.some((text) => text && heldOut.areIn(text))) return undefined;
  return { ground: "names_held_out", reason: "It names a held-out case." };
}

function forbidden({ edits }: ProposalBody): Refusal | undefined {
  for (const { path } of edits) {
    const why = plainPath(path) === PLAYBOOK_PATH ? "The playbook is the reflector's to edit." : whyNoSuchPath(path);
    if (why) return { ground: "forbidden", reason: `It may not edit "${oneLine(path, 100)}". ${why}` };
  }
  return undefined;
}

function tooLarge({ edits }: ProposalBody, { skill }: Answer): Refusal | undefined {
  const limits: [size: number, most: number, of: string][] = [
    [edits.length, MAX_PROPOSAL_EDITS, "edits"],
    [sum(edits.map(({ old = "", text }) => old.length + text.length)), MAX_PROPOSAL_CHARACTERS, "characters of edits"],
    [skill?.text.length ?? 0, MAX_PROPOSER_SKILL_CHARACTERS, "characters in its skill"],
  ];
  const [size, most, of] = limits.find(([each, limit]) => each > limit) ?? [];
  return of ? { ground: "too_large", reason: `It has ${size} ${of}, and the most is ${most}.` } : undefined;
}

function unfounded({ prediction }: ProposalBody, { evidence }: Answer, bounds: Bounds): Refusal | undefined {
  const refuse = (reason: string): Refusal => ({ ground: "unfounded", reason });
  if (!evidence?.length) return refuse("It cites no event as evidence.");
  const invented = evidence.find((label) => !eventAt(label, bounds.examples));
  if (invented !== undefined) return refuse(`"${oneLine(invented, 40)}" is no event of the failed held-in trials.`);
  if (prediction.fixes.length === 0) return refuse("It predicts no case that it fixes.");
  const unknown = [...prediction.fixes, ...prediction.risks].find((name) => !bounds.heldIn.includes(name));
  return unknown === undefined ? undefined : refuse(`"${oneLine(unknown, 80)}" is no held-in case.`);
}

/** The files as the edits leave them, or why an edit does not apply. */
function applied(edits: ProposedEdit[], files: HarnessFile[]): FileEdit[] | string {
  const texts = new Map<string, string>();
  for (const { path: written, old, text } of edits) {
    const file = files.find(({ path }) => plainPath(path) === plainPath(written));
    const path = file?.path ?? written;
    const before = texts.get(path) ?? (file ? textOf(file) : startOf(path));
    if (before === undefined) return `${path} is not text.`;
    if (old === undefined) {
      if (text.trim() === "") return `The edit of ${path} adds nothing.`;
      const gap = plainPath(path).endsWith(".md") ? "\n\n" : "\n";
      texts.set(path, `${before.trim() ? before.trimEnd() + gap : ""}${text.trimEnd()}\n`);
      continue;
    }
    const pieces = before.split(old);
    if (pieces.length !== 2) return `"old" must be in ${path} once, and is there ${pieces.length - 1} times.`;
    texts.set(path, pieces.join(text));
  }
  return [...texts].map(([path, text]) => ({ path, bytes: text.trim() === "" ? undefined : Buffer.from(text) }));
}

/** A file that takes the place of Belay's own words starts as those, so that adding to it drops none. */
function startOf(path: string): string {
  return ["system_prompt", "tool_descriptions"].includes(componentOf(path) ?? "") ? BUILT_IN_MARK : "";
}

/** Dice's coefficient, by what they add and take out, in whichever files. */
function likeness(one: ProposedEdit[], other: ProposedEdit[]): number {
  const [first, second] = [changedPairs(one), changedPairs(other)];
  const shared = [...first].filter((pair) => second.has(pair)).length;
  return shared === 0 ? 0 : (2 * shared) / (first.size + second.size);
}

function changedPairs(edits: ProposedEdit[]): Set<string> {
  return new Set(
    edits.flatMap(({ old = "", text }) => {
      const [before, after] = [pairsIn(old), pairsIn(text)];
      const added = after.filter((pair) => !before.includes(pair));
      return [...added, ...before.filter((pair) => !after.includes(pair)).map((pair) => `-${pair}`)];
    }),
  );
}

function pairsIn(text: string): string[] {
  const plain = text.normalize("NFKC").toLowerCase();
  const words = plain.match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.map((word, at) => `${words[at - 1] ?? ""} ${word}`);
}
