import { messageText } from "@/server/context/messages";
import { projectNotes } from "@/server/knowledge/notes";
import { pathHold } from "@/server/policy/rule";
import { childOf } from "@/server/run/children";
import { hasAgentInSandbox, untoldMessages } from "@/server/run/outside";
import { editOf, effectOf, type OpenCall, type RunState } from "@/server/run/state";
import { runBuiltIn } from "./built-in";
import { saveCheckpoint } from "./checkpoint";
import { refreshInherited } from "./effects/inherited";
import { dropEffect, prepareEffect } from "./effects/prepare";
import { pursueEffect, startEffect } from "./effects/pursue";
import { haltsAtStopSwitch } from "./effects/stop-switch";
import { mayGoUnasked, underDial } from "./effects/unasked";
import { hooksAround, type CallHooks } from "./harness/hooks";
import { requestApproval } from "./hold";
import { jobNews } from "./jobs";
import { readOutside } from "./outside/call";
import { grantOwnCall } from "./own/grant";
import { withRecovery } from "./recover";
import { isOutside } from "./registry";
import { screenCall, type Cleared, type Held, type Screened } from "./screen";
import { shownOutput } from "./shelf/long-output";
import type { Gateway, Outcome } from "./tool";
import { outcomeOfChild } from "./tools/delegate";

/** The one door for tools. Afterwards the call has a result, or waits for a person, a confirmation or a subagent. */
export async function passCall(gateway: Gateway, call: OpenCall): Promise<void> {
  const { recorder } = gateway;
  const { tree } = recorder.run;
  const hooks = hooksAround(gateway, call);
  const { outcome, afterwards } = await outcomeOf(gateway, call, hooks);
  if (outcome) {
    const { notes: advice = [], ...hooked } = hooks ? await hooks.after(outcome) : {};
    const { note: whereKept, ...shown } = await shownOutput(gateway, outcome.output, hooked.shown === undefined);
    const learnt = await projectNotes(gateway, call, outcome, tree);
    gateway.jobs.settle();
    const told = [...jobNews(recorder.run, outcome.output), ...untoldMessages(recorder.run).map(messageText)];
    const notes = [
      whereKept,
      editNote(recorder.run, call, outcome),
      ...(outcome.notes ?? []),
      ...advice,
      ...learnt,
      ...told,
    ].filter((note) => note !== undefined);
    const { failure, ...rest } = outcome;
    const result = {
      callId: call.id,
      tool: call.name,
      ...rest,
      ...shown,
      ...hooked,
      notes: notes.length > 0 ? notes : undefined,
    };
    recorder.record({ type: "call.finished", ...withRecovery(recorder.run, result, failure) });
  }
  if (afterwards) recorder.record(afterwards);
  // Such an agent reads the shelf without asking.
  if (outcome && hasAgentInSandbox(recorder.run)) await gateway.shelf();
}

async function outcomeOf(
  gateway: Gateway,
  call: OpenCall,
  hooks: CallHooks | undefined,
): ReturnType<typeof runBuiltIn> {
  const { run } = gateway.recorder;
  const child = childOf(run, call.childId);
  if (child) return { outcome: outcomeOfChild(child) };
  if (call.summary !== undefined) {
    const untrusted = run.untrustedTools.length > 0 ? "a subagent, after untrusted content" : undefined;
    return { outcome: { status: "ok", output: call.summary || "The subagent gave no summary.", untrusted } };
  }
  // What has been sent is past asking about. All that is left is to learn what became of it.
  if (effectOf(run, call)?.sends) return { outcome: await pursueEffect(gateway, call) };

  const ruled = await screenAfresh(gateway, call);
  const hooked = hooks ? await hooks.before(ruled) : ruled;
  const screened = hooked.outcome === "ask" ? await underDial(gateway, call, hooked) : hooked;
  if (screened.outcome === "stop") {
    if (screened.reuses) gateway.recorder.record({ type: "effect.reused", effectId: screened.reuses, callId: call.id });
    dropEffect(gateway.recorder, call, screened.result.notes?.[0] ?? screened.result.output);
    return { outcome: screened.result };
  }
  if (screened.outcome === "ask") {
    await askForApprovals(gateway, call, screened);
    return {};
  }
  if (reachesOutside(screened) && (await haltsAtStopSwitch(gateway))) return {};
  const { tool } = screened;
  if (!isOutside(tool)) return (call.own ? grantOwnCall : runBuiltIn)(gateway, call, { ...screened, tool });
  const pass = screened.decision.risk === "read" ? readOutside : startEffect;
  return { outcome: await pass(gateway, call, { ...screened, tool }) };
}

/** An effect, or a call of any other tool that is classed as changing the world outside. */
function reachesOutside({ tool, decision: { risk } }: Cleared): boolean {
  return isOutside(tool) ? risk !== "read" : risk === "external" || risk === "irreversible";
}

/** Screens the call against the policy, the tool's definition and the files as they are at this moment. */
async function screenAfresh(gateway: Gateway, call: OpenCall): Promise<Screened> {
  const { recorder, toolbox, policy, signal } = gateway;
  const source = recorder.run.tools.find(({ name }) => name === call.name)?.source;
  const problem = source === undefined ? undefined : await toolbox.refresh(source, signal);
  if (problem) return { outcome: "stop", result: { status: "error", output: `The call was not sent. ${problem}` } };
  const isClaim = call.name === "finish" && !recorder.run.delegation;
  await policy.refresh(source !== undefined || isClaim);
  if (source !== undefined) await refreshInherited(gateway);

  const screened = await screenCall(gateway, call);
  const handsOver = call.name === "delegate" && screened.outcome === "allow";
  if (!isClaim && !handsOver && !writesHeldPath(recorder.run, screened)) return screened;
  // What a background job wrote must show as its own change, and not pass under this call's approval or claim.
  if (isClaim || !hasAgentInSandbox(recorder.run)) await gateway.closeSession();
  const settled = await saveCheckpoint(gateway, undefined);
  return settled.ok
    ? screenCall(gateway, call)
    : { outcome: "stop", result: { status: "refused", output: settled.error } };
}

function writesHeldPath(run: RunState, screened: Screened): boolean {
  if (screened.outcome === "stop" || screened.tool.risk === "read") return false;
  const { path } = screened.decision;
  return path !== undefined && pathHold(run, path) === "each";
}

/** Also asks for the reply's later calls, so that a person can answer them all in one sitting. */
async function askForApprovals(gateway: Gateway, first: OpenCall, held: Held): Promise<void> {
  const ask = async (call: OpenCall, screened: Held): Promise<void> => {
    prepareEffect(gateway.recorder, call, screened);
    await requestApproval(gateway, call, screened);
  };
  await ask(first, held);
  for (const call of gateway.recorder.run.openCalls.slice(1)) {
    // What these two ask for depends on the calls before them.
    const isLater = call.name === "finish" || call.name === "update_plan";
    const screened = call.approvalId || call.childId || isLater ? undefined : await screenCall(gateway, call);
    if (screened?.outcome === "ask" && !(await mayGoUnasked(gateway, call, screened))) await ask(call, screened);
  }
}

function editNote(run: RunState, call: OpenCall, { status }: Outcome): string | undefined {
  const answer = editOf(run, call);
  if (!answer?.args || status === "denied") return undefined;
  return `${answer.by.name} approved this with other arguments: ${JSON.stringify(answer.args)}`;
}
