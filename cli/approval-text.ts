import type { ApprovalDetail } from "@/server/api/approval-detail";
import { oneLine, visible } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { howToUndo, questionIn, whatWillHappen } from "@/server/run/approvals";
import { stepsIn } from "@/server/run/plan-approval";
import { placeSteps, stepLine } from "@/server/run/plan-graph";
import type { ApprovalRequest } from "@/server/run/records";
import { paint } from "./output";

const LABEL_WIDTH = 11;
const ARGUMENT_CHARACTERS = 200;

/** What a held call would do, why it waits, and what is at stake. */
export function approvalText(request: ApprovalRequest, stream: NodeJS.WriteStream): string {
  const { kind, reason, rule, risk, dryRun, notBy, norBy, expiresAt } = request;
  const isCall = kind !== "question" && kind !== "gate";
  const facts = labelled({
    "Held by": isCall && `${oneLine(rule)}. ${oneLine(reason)}`,
    Risk: isCall && risk,
    Undo: howToUndo(request)?.text,
    "Dry run": dryRun && `${dryRun.ok ? "" : "It failed. "}${dryRun.output.trim()}`,
    Approver:
      notBy &&
      `Anyone but ${oneLine(notBy.name)}, who started the run${norBy ? ", and whoever connected its agent" : ""}`,
    Expires: new Date(expiresAt).toLocaleString("sv").slice(0, 16),
  });
  return `${paint("bold", whatWillHappen(request), stream)}\n\n${indented(heldCallText(request, stream))}\n\n${facts}`;
}

/** Its question, its plan, its diff, its command, or else its arguments. */
function heldCallText({ kind, tool, args, preview }: ApprovalRequest, stream: NodeJS.WriteStream): string {
  if (kind === "question") return visible(questionIn(args));
  if (kind === "plan")
    return visible(
      [
        ...placeSteps(stepsIn(args)).map(stepLine),
        ...(args.reason ? [`Why: ${oneLine(String(args.reason))}`] : []),
      ].join("\n"),
    );
  const values = Object.entries(kind === "gate" ? (args.values as object) : {});
  const shown = values.map(([name, value]) => visible(`${name}: ${String(value)}`));
  if (kind === "gate" && !preview) return [...shown, "No file has changed."].join("\n");
  if (preview) {
    const colour = (line: string): string =>
      line.startsWith("+") ? paint("green", line, stream) : line.startsWith("-") ? paint("red", line, stream) : line;
    return [...shown, ...visible(preview).trimEnd().split("\n").map(colour)].join("\n");
  }
  if (tool !== "run_command") return visible(JSON.stringify(args, null, 2));
  const { command, ...others } = args;
  return visible(`$ ${String(command)}${Object.keys(others).length > 0 ? `\n${JSON.stringify(others)}` : ""}`);
}

export function evidenceText({ definition, digest, evidence }: ApprovalDetail): string {
  const { agentSaid, subagentTask, changed, verification, effects, untrusted } = evidence;
  const lines = <Item>({ items, total }: { items: Item[]; total: number }, line: (item: Item) => string): string =>
    [
      ...items.map((item) => oneLine(line(item))),
      ...(total > items.length ? [`and ${total - items.length} more`] : []),
    ].join("\n") || "None";
  const verified = verification && [
    `${verification.verdict} in attempt ${verification.attempt}, by ${counted(verification.checks.length, "check")}${verification.current ? "" : "; files have changed since"}`,
    ...verification.checks.map(({ name, status, reason }) => oneLine(`${name}: ${reason ?? status}`)),
  ];
  return labelled({
    Tool: definition && oneLine(definition.description),
    Digest: digest,
    Subagent: subagentTask,
    "Agent said": agentSaid,
    Changed: lines(changed, ({ change, path }) => `${change} ${path}`),
    Verified: verified?.join("\n") ?? "Not yet",
    Effects: lines(
      effects,
      ({ tool, args, state }) => `${state}: ${tool} ${oneLine(JSON.stringify(args), ARGUMENT_CHARACTERS)}`,
    ),
    Untrusted: lines(untrusted, ({ tool, from, subject }) => `${tool} ${subject} (from ${from})`),
  });
}

export function howToAnswer({ id, kind }: ApprovalRequest, mayApprove: boolean = true): string {
  const approve = kind === "question" ? `belay answer ${id} TEXT` : `belay approve ${id}`;
  return indented([...(mayApprove ? [approve] : []), `belay deny ${id} --reason TEXT`].join("\n"));
}

/** Further lines of a value stay in its column, so that an agent's or a tool's text cannot pose as a fact. */
function labelled(facts: Record<string, string | false | null | undefined>): string {
  return Object.entries(facts)
    .flatMap(([label, value]) =>
      value
        ? [`${label.padEnd(LABEL_WIDTH)} ${visible(value).replaceAll("\n", `\n${" ".repeat(LABEL_WIDTH + 1)}`)}`]
        : [],
    )
    .join("\n");
}

function indented(text: string): string {
  return text.replace(/^/gm, "  ");
}
