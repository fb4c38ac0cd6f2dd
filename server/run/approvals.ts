import { oneLine } from "@/server/base/visible";
import { subjectOf } from "./calls";
import { isSameParty, partyOf, type Actor, type ApprovalRequest } from "./records";

/** `withdrawn`: its run was cancelled, or finished, before anyone answered. */
export type ApprovalStatus = "pending" | "approved" | "denied" | "expired" | "withdrawn";

const SUBJECT_CHARACTERS = 120;

const FILE_VERBS: Record<string, string> = { write_file: "Write", edit_file: "Edit", read_file: "Read" };

/** Why this actor may not approve, and who can. Anyone may deny. */
export function whyNotApprove(
  { id, kind, notBy, norBy = [] }: Pick<ApprovalRequest, "id" | "notBy" | "norBy"> & { kind?: ApprovalRequest["kind"] },
  actor: Actor,
): string | undefined {
  if (!notBy || ![notBy, ...norBy].some((each) => isSameParty(each, actor))) return undefined;
  if (!isSameParty(notBy, actor)) {
    return "You, or a token of yours, connected this run's agent, so someone else must approve this irreversible call. You can still deny it.";
  }
  const who =
    notBy.id === actor.id
      ? "You started this run"
      : `${oneLine(notBy.name)} started this run, and a token counts as whoever made it`;
  const isOperators = partyOf(notBy) === "operator";
  // A token that the operator made is never the owner's own. Any other may be.
  const ownerIsOther = isOperators || (notBy.kind === "token" && notBy.owner === undefined);
  const others = [
    ...(ownerIsOther ? ["the owner, signed in to the dashboard"] : []),
    ...(isOperators ? [] : [`the operator, with "belay approve ${id}" on the server`]),
    'another member, or their token from "belay token create NAME --for EMAIL"',
  ];
  const what = kind === "gate" ? "gate" : "irreversible call";
  return `${who}, so someone else must approve this ${what}: ${others.join("; or ")}. You can still deny it.`;
}

/** What approving would do, in one line. */
export function whatWillHappen({ kind, tool, args, action }: ApprovalRequest): string {
  if (kind === "question" && args.conflict) return "Decide between requirements that conflict";
  if (kind === "question") return "The agent asks a question";
  if (kind === "gate") return oneLine(`Pass the gate ${String(args.stage)}: ${String(args.question)}`);
  if (kind === "plan") return "Let the agent work to this plan";
  if (kind === "result") return "Keep these changes in the result";
  if (action !== undefined) return oneLine(`Call ${tool}: ${action}`);
  if (tool === "run_command") return "Run a command in the sandbox";
  const subject = oneLine(subjectOf(args), SUBJECT_CHARACTERS);
  return Object.hasOwn(FILE_VERBS, tool)
    ? `${FILE_VERBS[tool]} ${subject}`
    : `Call ${tool}${subject && `: ${subject}`}`;
}

/** A question with the clauses that it is about. */
export function questionIn({ question, conflict }: ApprovalRequest["args"]): string {
  const clauses = Array.isArray(conflict) ? conflict.map((clause) => `\n- ${oneLine(String(clause))}`) : [];
  return `${String(question)}${clauses.length > 0 ? `\n\nIn conflict:${clauses.join("")}` : ""}`;
}

/** Whether the call can be taken back. Undefined when it changes nothing. */
export function howToUndo({
  kind,
  tool,
  risk,
  undo,
}: ApprovalRequest): { possible: boolean; text: string } | undefined {
  if (kind === "question" || kind === "plan" || kind === "gate" || (kind === "call" && risk === "read"))
    return undefined;
  if (undo) return { possible: true, text: `A rollback can undo it with ${oneLine(undo)}.` };
  if (undo === null) return { possible: false, text: "Belay cannot undo it: its tool names no call that does." };
  if (risk !== "reversible") return { possible: false, text: `Belay cannot undo it: policy classes it as ${risk}.` };
  const beyond = tool === "run_command" || tool === "browser" ? " What it sends to a listed host stays sent." : "";
  return { possible: true, text: `Changes to files stay in the run's own copy until you accept the result.${beyond}` };
}
