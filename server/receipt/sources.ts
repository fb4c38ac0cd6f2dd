import type { JournalEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
import type { Receipt } from "./receipt";

/** Where the evidence for a claim can be seen. */
export type Source =
  | { kind: "file" | "check" | "sentence" | "effect" | "run"; name: string }
  | { kind: "event"; seq: number; name: string }
  | { kind: "tab"; name: "contract" | "attempts" | "trace" };

export interface Sourced {
  section: "verified" | "notVerified" | "risks" | "decisions" | "approvals";
  /** The item's name or text. For an approval, its id. */
  claim: string;
  sources: Source[];
}

const MAX_FILES = 10;

type Finder = (event: JournalEvent, claim: string) => boolean;
const ofType =
  (type: JournalEvent["type"]): Finder =>
  (event) =>
    event.type === type;

/** Sentences that Belay writes on a receipt, and the event that each rests on. The last such event counts. */
const RESTS_ON: [sentence: RegExp, name: string, finder: Finder][] = [
  [/^Commands ran with NO SANDBOX/, "The sandbox", ofType("workspace.prepared")],
  [/^The (model|judge) is scripted|^Candidates whose model/, "The start", ofType("run.created")],
  [/so the fallback .* took over/, "The model's failure", ofType("model.failed")],
  [/^The summariser failed/, "The compaction", ofType("context.compacted")],
  [/^The files and evidence are those of/, "The choice", ofType("attempt.taken")],
  [/^An effect was settled after/, "The review", ofType("review.recorded")],
  [/^Not run: the run stopped|^No file changed/, "The finish", ofType("run.finished")],
  [/^Not run(: (?!the run stopped)| on these)|^On the result, /, "The verification", ofType("verification.finished")],
  [
    /^The run was refused these hosts/,
    "The refusal",
    (event) => event.type === "network.visited" && event.visits.some(({ allowed }) => !allowed),
  ],
  [
    /^The agent read untrusted content/,
    "What it read",
    (event, claim) => event.type === "call.started" && mentions(claim, event.tool),
  ],
  [
    /^The tools of .* were not available/,
    "The tools",
    (event, claim) => event.type === "tools.offered" && event.problem !== undefined && mentions(claim, event.source),
  ],
];

const IN_CONTRACT = /^Only the prompt held|^The contract (has no|names)|^The agent has its own tools|^No check covers/;
const TRACE: Source = { kind: "tab", name: "trace" };

/** Whether `sourcesOf` may need the event. The others are most of a journal. */
export function mayBeSource({ type }: JournalEvent): boolean {
  return !/^(model\.replied|call\.finished|workspace\.changed|spend\.|acp\.|proxy\.|agent\.)/.test(type);
}

/** For each claim of a receipt, where to look. The trace stands in where nothing narrower is known. */
export function sourcesOf(receipt: Receipt, run: RunState, events: JournalEvent[]): Sourced[] {
  const last = (name: string, holds: (event: JournalEvent) => boolean): Source[] => {
    const seq = events.findLast(holds)?.seq;
    return seq === undefined ? [] : [{ kind: "event", seq, name }];
  };
  const behind = (sentence: string): Source[] => [
    ...RESTS_ON.flatMap(([pattern, name, finder]) =>
      pattern.test(sentence) ? last(name, (event) => finder(event, sentence)) : [],
    ),
    ...(IN_CONTRACT.test(sentence) ? [{ kind: "tab", name: "contract" } as const] : []),
    ...(/^Attempt \d+ measured best/.test(sentence) ? [{ kind: "tab", name: "attempts" } as const] : []),
  ];
  const { acceptance, constraints } = run.contract;
  const sentences = [...acceptance.sentences, ...constraints.sentences];
  const sourced = (section: Sourced["section"], claim: string, sources: Source[]): Sourced => ({
    section,
    claim,
    sources: sources.length > 0 ? sources : [TRACE],
  });
  return [
    ...receipt.verified.map(({ name }) => sourced("verified", name, [{ kind: "check", name }])),
    ...receipt.notVerified.map(({ name, reason }) =>
      sourced("notVerified", name, [
        ...(receipt.checks.some((check) => check.name === name) ? [{ kind: "check", name } as const] : []),
        ...(sentences.includes(name) ? [{ kind: "sentence", name } as const] : []),
        ...namedIn(`${name} ${reason}`, receipt),
        ...behind(reason),
      ]),
    ),
    ...receipt.risks.map(({ text }) =>
      sourced("risks", text, [
        ...namedIn(text, receipt),
        ...behind(text),
        ...(run.base.notes.includes(text) ? last("The start", ({ type }) => type === "run.created") : []),
      ]),
    ),
    ...receipt.decisions.map(({ text }) =>
      sourced(
        "decisions",
        text,
        last("Where it was noted", (event) => event.type === "memory.recorded" && event.text === text),
      ),
    ),
    ...receipt.approvals.map(({ id }) =>
      sourced(
        "approvals",
        id,
        last("The request", (event) => event.type === "approval.requested" && event.request.id === id),
      ),
    ),
  ];
}

/** The checks, changed files, effects and other runs that a sentence names. */
function namedIn(sentence: string, receipt: Receipt): Source[] {
  const named = (kind: "file" | "effect" | "run", names: (string | undefined)[]): Source[] =>
    [...new Set(names)].flatMap((name) => (name && mentions(sentence, name) ? [{ kind, name }] : []));
  const effects = [...receipt.effects, ...(receipt.inheritedEffects ?? [])].map(({ id }) => id);
  const paths = receipt.changed.map(({ path }) => path);
  return [
    ...receipt.checks.flatMap(({ name }): Source[] =>
      sentence.startsWith(`The check "${name}"`) ? [{ kind: "check", name }] : [],
    ),
    ...named("file", paths).slice(0, MAX_FILES),
    ...named("effect", effects),
    ...named("run", [receipt.parent?.runId, receipt.forkOf?.runId]),
  ];
}

/** As a whole name, so that "a.ts" is not found in "src/a.tsx". */
function mentions(sentence: string, name: string): boolean {
  for (let at = sentence.indexOf(name); at >= 0; at = sentence.indexOf(name, at + 1)) {
    const after = sentence.slice(at + name.length, at + name.length + 2);
    if (/^[\s(]?$/.test(sentence.charAt(at - 1)) && /^([.,:)]?(\s|$))/.test(after)) return true;
  }
  return false;
}
