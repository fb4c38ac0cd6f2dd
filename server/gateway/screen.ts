import { isDeepStrictEqual } from "node:util";
import { sha256 } from "@/server/base/digest";
import { Refusal } from "@/server/contract/scalar";
import type { Args } from "@/server/contract/tools";
import { normalisePath } from "@/server/policy/paths";
import { ruleOn, ruleOnChanges } from "@/server/policy/rule";
import { isSubagent, whyNoEffects } from "@/server/run/children";
import { isUnconfirmed } from "@/server/run/effects";
import { UNREAD_MESSAGE } from "@/server/run/fold-control";
import { untoldMessages } from "@/server/run/outside";
import { PLAN_RULE, stepsIn, whyPlanIsHeld } from "@/server/run/plan-approval";
import { isSameParty, type ApprovalRequest } from "@/server/run/records";
import type { Decision } from "@/server/run/rights";
import { approvalOf, editOf, type Approval, type OpenCall, type RunState } from "@/server/run/state";
import { pathsOf } from "@/server/run/values";
import { outputsIn } from "@/server/workflow/outputs";
import { resolvePath, withoutMount } from "@/server/workspace/files/resolve";
import { earlierOutcome, inheritedHold, inheritedTwin } from "./effects/inherited";
import { tooEarly } from "./order-of-work";
import { argumentsFromBase, withoutFilled } from "./outside/from-base";
import { unmetPrecondition } from "./outside/read-back";
import { isOutside, validateCall, type AnyTool } from "./registry";
import { ruledCall } from "./ruled-call";
import { resolveOnShelf } from "./shelf/read";
import type { Gateway, Outcome } from "./tool";

const REPEAT = "repeat of an unconfirmed effect";

export interface Cleared<Of extends AnyTool = AnyTool> {
  outcome: "allow";
  tool: Of;
  args: Args;
  decision: Decision;
}

export interface Held extends Omit<Cleared, "outcome"> {
  outcome: "ask";
  kind: ApprovalRequest["kind"];
  digest: string;
  /** For a `result`: the paths whose diff is put to the person. */
  paths?: string[];
}

export type Screened = Cleared | Held | { outcome: "stop"; result: Outcome; reuses?: string };

interface Ruled extends Pick<Held, "decision" | "kind" | "paths"> {
  /** What the arguments point at just now: a resolved path, a tree, or a tool's definition. */
  subject: string;
}

/** Arguments, then policy, then preconditions, then approval. It changes nothing, and runs again after an answer. */
export async function screenCall(gateway: Gateway, call: OpenCall): Promise<Screened> {
  const { run } = gateway.recorder;
  const approval = approvalOf(run, call);
  const denial = approval && denialIn(approval);
  if (denial) return { outcome: "stop", result: { status: "denied", output: denial } };

  const hasUnread = run.turns.at(-1)?.heard !== undefined || untoldMessages(run).length > 0;
  if (call.name === "finish" && hasUnread) return refuse(UNREAD_MESSAGE);

  const given = editOf(run, call)?.args ?? call.args;
  const filled = await argumentsFromBase(gateway, call.name, given);
  if (!filled.ok) return invalid(filled.problem);
  const validated = await validateCall(run, gateway.settings, { ...call, args: withoutFilled(run, call.name, given) });
  if (!validated.ok) return invalid(validated.error);
  const { tool } = validated;
  let args = { ...validated.args, ...filled.value };
  if (call.name === "finish" && run.stage && !isSubagent(run)) {
    const outputs = outputsIn(String(args.summary), run.stage.outputs);
    if (outputs instanceof Refusal) return invalid(outputs.message);
  }
  if (!isOutside(tool) && tool.target === "path") {
    const resolved =
      resolveOnShelf(tool, String(args.path)) ?? (await resolvePath(gateway.workspace.folder, String(args.path)));
    if (!resolved.ok) return invalid(resolved.error);
    args = { ...args, path: resolved.path };
  }

  const earlier = isOutside(tool) && inheritedTwin(run, tool, args);
  if (earlier) return { outcome: "stop", result: earlierOutcome(tool, earlier), reuses: earlier.id };

  const ruled = await rule(gateway, tool, args);
  const { decision, kind, paths, subject } = ruled;
  if (decision.outcome === "deny") return refuse(decision.reason ?? `Refused by ${decision.rule}.`, decision);
  // Policy can class a tool as an effect that calls itself a read.
  const barred = isOutside(tool) && decision.risk !== "read" && whyNoEffects(run);
  if (barred) return refuse(`${barred}, and may change nothing outside the workspace.`);
  const unmet = isOutside(tool) ? await unmetPrecondition(gateway, tool, args) : undefined;
  if (unmet) return refuse(unmet);

  if (decision.outcome === "allow" || (approval && covers(run, approval, tool, args, ruled))) {
    return { outcome: "allow", tool, args, decision };
  }
  return { outcome: "ask", tool, args, decision, kind, paths, digest: digestOf(tool, args, subject) };
}

function refuse(output: string, decision?: Decision): Screened {
  return { outcome: "stop", result: { status: "refused", output, decision } };
}

function invalid(output: string): Screened {
  return { outcome: "stop", result: { status: "refused", output, failure: "invalid_arguments" } };
}

function denialIn({ request, answer, expired }: Approval): string | undefined {
  const isQuestion = request.kind === "question";
  if (expired) {
    return isQuestion
      ? "Nobody answered in time. Decide for yourself, or finish and say what is open."
      : "Nobody approved this in time, so it did not run. Go on without it, or finish and say what is left to do.";
  }
  if (answer?.decision !== "deny") return undefined;
  const reason = answer.reason ? ` Reason: ${answer.reason}` : "";
  return `${isQuestion ? `${answer.by.name} declined to answer.` : `Denied by ${answer.by.name}, so it did not run.`}${reason}`;
}

/** Policy's word on the call, and the few holds that no rule can lift. */
async function rule(gateway: Gateway, tool: AnyTool, args: Args): Promise<Ruled> {
  const { run } = gateway.recorder;
  const decision = ruleOn(run, ruledCall(run, gateway.settings, tool, args));
  const ruled: Ruled = { decision, kind: "call", subject: isOutside(tool) ? tool.definition : (decision.path ?? "") };
  const hold = (name: string, reason: string): Ruled => ({
    ...ruled,
    decision: { ...decision, outcome: "ask", rule: name, reason },
  });
  if (decision.outcome === "deny") return ruled;
  const early = tooEarly(run, tool, decision);
  if (early) return { ...ruled, decision: early };
  if (isOutside(tool)) {
    if (run.rollback) return hold("rollback", `This undoes an effect of ${run.rollback.of}.`);
    const inherited = inheritedHold(run, tool);
    if (inherited) return { ...hold("effect of an ancestor", inherited.reason), subject: inherited.subject };
    const twin = run.effects.find(
      (effect) => isUnconfirmed(effect) && effect.tool === tool.name && isDeepStrictEqual(effect.args, args),
    );
    const reason = `The same call was sent before, as ${twin?.id}, and may have taken place. This could do it twice.`;
    return twin ? hold(REPEAT, reason) : ruled;
  }
  const planHold = tool.target === "plan" ? whyPlanIsHeld(run, stepsIn(args)) : undefined;
  if (planHold) return { ...hold(PLAN_RULE, planHold), kind: "plan" };
  if (tool.target === "question") {
    const reason = args.conflict
      ? "The agent says that requirements contradict each other."
      : "The agent has a question.";
    return { ...hold("ask_human", reason), kind: "question" };
  }
  return (tool.target === "claim" && !isSubagent(run) && (await ruleOnResult(gateway))) || ruled;
}

/** A command can change a held path without naming it, so those changes are ruled on with the claim. */
async function ruleOnResult({ recorder: { run }, store }: Gateway): Promise<Ruled | undefined> {
  if (run.unapprovedPaths.length === 0) return undefined;
  const changed = new Set(pathsOf(await store.changes(run.base.tree, run.tree)));
  const paths = run.unapprovedPaths.filter((path) => changed.has(path));
  const decision = paths.length > 0 ? ruleOnChanges(run, paths) : undefined;
  return decision && decision.outcome !== "allow" ? { decision, kind: "result", paths, subject: run.tree } : undefined;
}

/** Whether the answer holds for the call as it is now. If not, it is asked again. */
function covers(run: RunState, { request, answer }: Approval, tool: AnyTool, args: Args, ruled: Ruled): boolean {
  if (!answer || request.kind !== ruled.kind) return false;
  if (request.kind === "question") return true;
  if (Date.now() > Date.parse(request.expiresAt)) return false;
  const drivers = [run.author, ...(run.outside.invitedBy ?? [])];
  if (ruled.decision.risk === "irreversible" && drivers.some((each) => isSameParty(answer.by, each))) return false;
  if (ruled.decision.rule === REPEAT && request.rule !== REPEAT) return false;
  // A reviewer who wrote the arguments has approved them, and the file that they name. All else must be as it was shown.
  const { path } = ruled.decision;
  if (answer.args && path !== undefined) return isSamePath(withoutMount(String(answer.args.path)), path);
  return request.digest === digestOf(tool, answer.args ? request.args : args, ruled.subject);
}

/** Not when a symbolic link leads from the one to the other. */
function isSamePath(written: string, resolved: string): boolean {
  return normalisePath(written) === normalisePath(resolved);
}

function digestOf(tool: AnyTool, args: Args, subject: string): string {
  return sha256(JSON.stringify([tool.name, args, subject]));
}
