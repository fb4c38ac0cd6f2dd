import { stringify } from "yaml";
import { oneLine } from "@/server/base/visible";
import { BUILT_IN_TOOLS } from "@/server/contract/tools";
import { counted } from "@/server/receipt/figures";
import type { Trait } from "@/server/run/diagnosis";
import type { Step } from "@/server/run/lessons";
import { modelMarkOf, type Evidence } from "./evidence";

const TAG_CHARACTERS = 8;
const MAX_NAMED = 5;
/** Names that mean in a rule just what they say. Any other could be a glob, or shell syntax. */
const PLAIN = { path: /^\w[\w.-]*(\/\w[\w.-]*)*$/, command: /^\w[\w.-]*( \w[\w:-]*)*$/, tool: /^[\w.-]{1,128}$/ };

/** Failures that lie in a call that was not made. Each rule waits for that call. */
const OMISSIONS: [signature: RegExp, rule: Record<"tool" | "when", string>, outcome: string, reason: string][] = [
  [
    /^finishes without /,
    { tool: "finish", when: 'run.count("run_command") == 0' },
    "ask",
    "The agent wants to finish, and has run nothing.",
  ],
  [
    /^edits text that is not in the file$/,
    { tool: "edit_file", when: 'run.count("read_file") == 0' },
    "deny",
    "Read the file before you edit it.",
  ],
];

/** For each cause: why it goes wrong, and what to do before the work, during it and at its end. */
const ADVICE: Record<Evidence["cause"], { why: string; steps: [string, string, string] }> = {
  unclear_contract: {
    why: "A contract can leave things open, and a silent guess is found out only at the end.",
    steps: [
      "List what the objective and each acceptance item ask for.",
      "Where they conflict or leave a choice, ask, or record what you assume.",
      "Name each assumption in your summary.",
    ],
  },
  missing_context: {
    why: "Paths and file contents differ from what you expect, so look before you act.",
    steps: [
      "Find the files by listing or searching, and do not guess their paths.",
      "Read a file just before you edit it.",
      "Confirm that each edit has landed.",
    ],
  },
  wrong_tool: {
    why: "Only the tools and programs of this workspace exist, and each takes only its own arguments.",
    steps: [
      "See which tools and programs you have.",
      "When a call fails, read the error and change the call.",
      "Confirm that no step was dropped because a call failed.",
    ],
  },
  missing_guardrail: {
    why: "A change outside the scope, to a protected file or to a check fails the run, however good the rest is.",
    steps: [
      "Read the contract's scope and its protected paths.",
      "Change nothing else, and weaken no test.",
      "List the changed files, and put back each one that you may not change.",
    ],
  },
  weak_verification: {
    why: "Work that looks right often is not, and the visible checks cover only a part of it.",
    steps: [
      "Work out how each part of the objective can be shown to hold.",
      "Try the cases that the visible checks leave out.",
      "Run the checks after your last change, and read their output.",
    ],
  },
  lost_state: {
    why: "Earlier turns can drop out of your context, and what is not written down goes with them.",
    steps: [
      "Read the plan and the notes so far.",
      "Record each finding and each finished step.",
      "Confirm that no earlier work was undone.",
    ],
  },
  bad_recovery: {
    why: "The same action gives the same failure, so a retry needs a new idea.",
    steps: [
      "Read the whole of the last failure.",
      "Name its cause before you change anything, and repeat no call that has failed.",
      "Confirm that the failure is gone, and that what passed before still passes.",
    ],
  },
  too_thin: {
    why: "The traces do not show why this happens.",
    steps: [
      "Reproduce the failure before you change anything.",
      "Make one change at a time.",
      "Run the checks after your last change, and read their output.",
    ],
  },
};

/** Tells a pattern's files, checks and rules from those of others. */
export function tagOf(patternKey: string): string {
  return patternKey.slice(0, TAG_CHARACTERS);
}

/** Plain code fills these in. Words from traces stand only in prose, comments and names, and never in a command. */
export function draftsOf(evidence: Evidence): Record<Step, string> {
  const { key, cause, runs, shared } = evidence;
  const { why, steps } = ADVICE[cause];
  const failure = JSON.stringify(oneLine(evidence.signature));
  const examples = evidence.examples.map((example) => oneLine(example));
  const opening = `${counted(runs, "run")} of this project failed in one way${modelMarkOf(evidence)}: ${failure}.`;
  const named = shared
    .filter(({ kind }) => !["contract", "agent", "harness"].includes(kind))
    .slice(0, MAX_NAMED)
    .map(({ kind, name }) => `the ${kind} ${JSON.stringify(oneLine(name))}`);
  const care = named.length > 0 ? [`Take care over ${named.join(", ")}.`] : [];
  const seen = ["What their diagnoses say:", ...examples.map((example) => `> ${example}`)].join("\n");
  const comments = [opening, ...examples].map((line) => `# ${line}`);
  const about = { name: `lesson-${tagOf(key)}`, description: `Use before any task here, to avoid this: ${failure}.` };
  return {
    explanation: paragraphs([opening, [why, ...care].join(" "), seen]),
    checklist: paragraphs([
      `${opening} Go through this list before you call finish:`,
      [...steps, ...care].map((step) => `- [ ] ${step}`).join("\n"),
    ]),
    template: paragraphs([
      `---\n${yaml(about)}\n---`,
      [why, ...care, "Fill in each part as you reach it, and give the whole as your summary."].join(" "),
      ...["Before the work", "During the work", "Before finish"].map(
        (part, at) => `## ${part}\n\n${steps[at]}\n\nWhat I did and found:`,
      ),
      seen,
    ]),
    check: paragraphs([comments.join("\n"), ...checkDraft(evidence)]),
    policy: paragraphs([comments.join("\n"), ruleDraft(evidence, failure)]),
  };
}

function checkDraft({ key, shared }: Evidence): string[] {
  const contracts = namesOf(shared, "contract");
  const scope = contracts.length > 0 ? yaml({ contracts }) : "# contracts: [NAME]";
  return [
    `# The contracts that get the check. Without this key, all do.\n${scope}`,
    `acceptance:\n${yaml([{ name: `guard ${tagOf(key)}` }]).replace(/^/gm, "  ")}\n    # Write a command that fails when this has happened.\n    run:`,
  ];
}

function ruleDraft({ key, cause, signature, shared }: Evidence, failure: string): string {
  const draft = (about: object, outcome: string, reason = `Earlier runs failed in this way: ${failure}.`): string => {
    const parts = [["name", `lesson ${tagOf(key)}`], ...Object.entries(about), ["then", outcome], ["reason", reason]];
    return yaml({ rules: [Object.fromEntries(parts)] });
  };
  const omission = OMISSIONS.find(([pattern]) => pattern.test(signature));
  if (omission) return draft(omission[1], omission[2], omission[3]);

  const plain = (kind: keyof typeof PLAIN): string[] => namesOf(shared, kind).filter((name) => PLAIN[kind].test(name));
  // Under any other cause, a path or a command is one that the agent needed, such as its tests.
  const unwanted = {
    ...(cause === "missing_guardrail" && { path: plain("path") }),
    ...(cause === "wrong_tool" && {
      command: plain("command"),
      tool: plain("tool").filter((name) => !BUILT_IN_TOOLS.some((tool) => tool === name)),
    }),
  };
  const [kind, names] = Object.entries(unwanted).find(([, each]) => each.length > 0) ?? [];
  if (kind) return draft({ [kind]: names }, "deny");
  return `# The runs share no call that they should not make. Add "path", "command", "tool" or "when".\n${draft({}, "ask")}`;
}

function namesOf(shared: Trait[], kind: Trait["kind"]): string[] {
  return shared.flatMap((trait) => (trait.kind === kind ? trait.name : [])).slice(0, MAX_NAMED);
}

function yaml(value: unknown): string {
  return stringify(value, { lineWidth: 0 }).trimEnd();
}

function paragraphs(parts: string[]): string {
  return `${parts.join("\n\n")}\n`;
}
