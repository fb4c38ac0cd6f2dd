import { oneLine, visible } from "@/server/base/visible";
import { showValue } from "@/server/contract/parameters";
import { gistOf } from "@/server/run/calls";
import { describeCanaryMark } from "@/server/run/canary";
import type { Ruling } from "@/server/run/evidence";
import { commentLine } from "@/server/run/follow-up";
import { describeOrigin } from "@/server/run/origin";
import { placeSteps, stepLine } from "@/server/run/plan-graph";
import type { Change } from "@/server/run/values";
import { labelOf } from "@/server/workflow/join";
import { standingOf, type ApprovalSentence } from "./approval-sentences";
import { describeChild, inRankOrder } from "./children";
import { inheritedStanding } from "./control";
import type { ReceiptDelivery } from "./deliveries";
import { dialSentences } from "./dial";
import { counted, formatCost, formatDuration, formatTests } from "./figures";
import { rulerOf } from "./not-verified";
import { revisionLines } from "./plan";
import { describeUse } from "./proxy";
import type { Receipt, ReceiptApproval, ReceiptEffect } from "./receipt";
import type { ReceiptStage } from "./workflow";

const MAX_SUBJECT_CHARACTERS = 200;
const MAX_TESTS_LISTED = 50;

export function receiptMarkdown(receipt: Receipt): string {
  const { verdict, stop, review } = receipt;
  const held = receipt.clauses.filter((clause) => clause.section === "agent");
  return [
    `# Receipt: ${text(receipt.name)}`,
    `Verdict: **${verdict}**${stop ? `. ${text(stop.detail)}` : ""}`,
    ...(stop?.stderr?.length ? [section("THE AGENT'S LAST STDERR", stop.stderr.map(code))] : []),
    `## OBJECTIVE\n\n${text(receipt.objective)}`,
    ...parameterSection(receipt),
    ...followUpSection(receipt),
    section("CHANGED", receipt.changed.map(changeLine)),
    ...(receipt.effects.length > 0 ? [section("EFFECTS", receipt.effects.map(effectLine))] : []),
    ...(receipt.deliveries ? [section("DELIVERY", receipt.deliveries.map(deliveryLine))] : []),
    ...controlSections(receipt),
    ...childSections(receipt),
    section(
      "VERIFIED",
      receipt.verified.map(
        ({ name, run, tests }) => `${text(name)}: ${tests ? formatTests(tests) : "passed"} (${code(run)})`,
      ),
    ),
    ...(receipt.judged.length > 0
      ? [section("JUDGED", receipt.judged.map(rulingLine), "Opinions, not enforced by code.")]
      : []),
    section(
      "NOT VERIFIED",
      receipt.notVerified.map(({ name, reason }) => `${text(name)} — ${text(reason)}`),
    ),
    section(
      "DECISIONS",
      receipt.decisions.map((decision) => text(decision.text) + (decision.reason ? ` — ${text(decision.reason)}` : "")),
      "In the agent's own words.",
    ),
    ...planSection(receipt),
    section(
      "RISKS",
      receipt.risks.map((risk) => text(risk.text)),
    ),
    section("APPROVAL REQUIRED", [
      ...receipt.approvalRequired.map(sentenceLine),
      ...receipt.approvals.map(approvalLine),
      ...(receipt.rollbackOf || receipt.trial || receipt.attested?.forDelivery || receipt.parent
        ? []
        : [review ? reviewLine(review) : "The result has not been accepted or rejected yet."]),
    ]),
    ...(held.length > 0
      ? [
          section(
            "WHAT HELD THE AGENT",
            held.map((each) => `${each.text} — ${each.how}`),
          ),
        ]
      : []),
    ...receipt.checks.flatMap(evidenceSection),
    section("COST", [
      formatCost(receipt.cost),
      ...(receipt.models ?? []).map((use) => `${code(use.id)}: ${describeUse(use)}`),
      `${counted(receipt.attempts, "attempt")}, ${counted(receipt.turns, "turn")}, ${formatDuration(receipt.activeMs)}`,
      ...(receipt.unsupportedClaims > 0
        ? [`${counted(receipt.unsupportedClaims, "claim")} of "done" that verification refuted`]
        : []),
    ]),
    section("RECORD", recordLines(receipt)),
  ]
    .join("\n\n")
    .concat("\n");
}

function section(title: string, lines: string[], lead?: string): string {
  if (lines.length === 0) return `## ${title}\n\nNone.`;
  return `## ${title}\n\n${lead ? `${lead}\n\n` : ""}${lines.map((line) => `- ${line}`).join("\n")}`;
}

function controlSections({ inheritedEffects, messages, raises }: Receipt): string[] {
  const inherited = inheritedEffects?.map((effect) => {
    const args = code(oneLine(JSON.stringify(effect.args), MAX_SUBJECT_CHARACTERS));
    return `${text(effect.tool)} ${args}: ${text(inheritedStanding(effect))} (${code(effect.id)})`;
  });
  const said = messages?.map(
    (each) => `${text(each.by)}${each.read ? "" : " (the agent never read this)"}: ${text(each.text)}`,
  );
  const raised = raises?.map(({ by, budget, from, to }) => `${text(by)} raised ${budget} from ${from} to ${to}`);
  return [
    ...(inherited ? [section("INHERITED EFFECTS", inherited, "This run did not send these.")] : []),
    ...(said ? [section("MESSAGES", said)] : []),
    ...(raised ? [section("RAISED BUDGETS", raised)] : []),
  ];
}

function childSections(receipt: Receipt): string[] {
  const children = inRankOrder(receipt);
  const [first] = children;
  if (receipt.stages)
    return [section("STAGES", receipt.stages.map(stageLine), "Their turns and cost are part of this run's.")];
  if (!first) return [];
  const lines = children.map((child) => `${text(child.label)} — ${describeChild(child)} (${code(child.runId)})`);
  const counts = "Their turns and cost are part of this run's.";
  if (!receipt.bestOf) return [section("SUBAGENTS", lines, counts)];
  return [
    section("CANDIDATES", lines, `The winner is ${text(first.label)}. ${text(receipt.bestOf.reason ?? "")} ${counts}`),
  ];
}

/** As code, so that on a forge a value can neither mention a person nor close an issue. */
function parameterSection({ parameters = {} }: Receipt): string[] {
  const lines = Object.entries(parameters).map(
    ([name, value]) => `${text(name)}: ${code(oneLine(showValue(value), MAX_SUBJECT_CHARACTERS))}`,
  );
  return lines.length > 0 ? [section("PARAMETERS", lines, "The agent was given these as untrusted data.")] : [];
}

/** A stage's receipt speaks of that stage alone. This says what the stages whose work is in it came to. */
export function earlierStagesMarkdown(stages: { name: string; receipt: Receipt }[]): string {
  const lines = stages.map(({ name, receipt: { verdict, runId, verified, risks } }) => {
    const checks = verified.map((check) => text(check.name)).join(", ");
    const risked = risks.map((risk) => ` ${text(risk.text)}`).join("");
    return `${text(name)}: **${verdict}** (${code(runId)})${checks && `, by ${checks}`}.${risked && ` Risks:${risked}`}`;
  });
  return lines.length > 0 ? `\n${section("EARLIER STAGES", lines)}\n` : "";
}

function stageLine(stage: ReceiptStage): string {
  const { name, item, round, recheck, status, verdict, reason, superseded, runId, receipt, outputsBy } = stage;
  const which = `${recheck ? " (checked again)" : round > 1 ? `, round ${round}` : ""}${superseded ? " (superseded)" : ""}`;
  const ending = status === "sent_back" ? "sent the work back" : (verdict ?? status);
  const link = runId && receipt ? ` (${code(runId)}, receipt sha256 ${code(receipt.digest)})` : "";
  const why = reason && (!runId || status === "sent_back") ? `. ${text(oneLine(reason, MAX_SUBJECT_CHARACTERS))}` : "";
  const word = outputsBy === "agent" ? " (the agent's word)" : "";
  const outputs = Object.entries(stage.outputs).map(
    ([key, value]) => `\n  - ${text(key)}${word}: ${text(oneLine(showValue(value), MAX_SUBJECT_CHARACTERS))}`,
  );
  return `${text(labelOf(name, item))}${which} — ${ending}${link}${why}${outputs.join("")}`;
}

function followUpSection({ followUpOf }: Receipt): string[] {
  if (!followUpOf) return [];
  const lead = `${text(followUpOf.by)} asked for these in ${code(followUpOf.runId)}. No check says whether they were made.`;
  return [section("REQUESTED CHANGES", followUpOf.comments.map(commentLine).map(text), lead)];
}

function planSection({ plan }: Receipt): string[] {
  if (!plan) return [];
  const lines = [...placeSteps(plan.steps).map(stepLine), ...revisionLines(plan)];
  return [section("PLAN", lines.map(text), "In the agent's own words. Nothing checks that it kept to them.")];
}

function changeLine({ path, change, from }: Change): string {
  return `${change} ${code(path)}${from === undefined ? "" : ` from ${code(from)}`}`;
}

function effectLine({ id, tool, args, state, detail, approvedBy, settledBy }: ReceiptEffect): string {
  const call = `${text(tool)} ${code(oneLine(JSON.stringify(args), MAX_SUBJECT_CHARACTERS))}`;
  const how = `${state === "executed" ? "executed, not confirmed" : state}${settledBy ? `, on the word of ${text(settledBy)}` : ""}`;
  const leave = approvedBy ? `approved by ${text(approvedBy)}` : "allowed by policy";
  return `${call}: ${how}${detail ? ` — ${text(detail)}` : ""} (${code(id)}, ${leave})`;
}

function deliveryLine({ id, what, state, detail, url, verifications, followUps }: ReceiptDelivery): string {
  const more = [
    ...(url ? [code(url)] : []),
    ...verifications.map((runId) => `Checked again on the moved target by ${code(runId)}`),
    ...followUps.map((runId) => `Followed up by ${code(runId)}`),
  ];
  const line = `${text(what)}: ${state.replace("_", " a ")} — ${text(detail)} (${code(id)})`;
  return [line, ...more].join("\n  - ");
}

function rulingLine(ruling: Ruling): string {
  return `${text(ruling.sentence)} — ${ruling.decision}, by ${text(rulerOf(ruling))}: ${text(ruling.reason)}${cited(ruling)}`;
}

function sentenceLine(sentence: ApprovalSentence): string {
  return `${text(sentence.text)} — ${text(standingOf(sentence))}${sentence.ruling ? cited(sentence.ruling) : ""}`;
}

function cited({ citations }: Ruling): string {
  return citations.map(({ name, quote }) => `\n  - ${code(name)}: ${code(quote)}`).join("");
}

function evidenceSection({
  name,
  status,
  cases = [],
  findings = [],
  artifacts = [],
}: Receipt["checks"][number]): string[] {
  const shown = cases.filter((test, index) => test.status === "failed" || index < MAX_TESTS_LISTED);
  const lines = [
    ...findings.map(text),
    ...shown.map((test) => `${test.status}: ${text(test.name)}${test.message ? ` — ${text(test.message)}` : ""}`),
    ...(shown.length < cases.length ? ["The JSON receipt lists more tests."] : []),
    ...artifacts.map((artifact) => `artifact ${code(artifact.name)}, sha256 ${code(artifact.digest)}`),
  ];
  return lines.length > 0 ? [section(`EVIDENCE: ${text(name)} (${status.replace("_", " ")})`, lines)] : [];
}

function approvalLine({ tool, args, decision, by, reason }: ReceiptApproval): string {
  const gist = tool === "gate" && typeof args.question === "string" ? args.question : gistOf(tool, args);
  const call = `${text(tool)} ${code(oneLine(gist, MAX_SUBJECT_CHARACTERS))}`;
  return `${call}: ${decision}${by ? ` by ${text(by)}` : ""}${reason ? ` — ${text(reason)}` : ""}`;
}

function reviewLine(review: NonNullable<Receipt["review"]>): string {
  const { decision, by, reason, delivery, followUp, comments = [] } = review;
  if (followUp) {
    const lines = comments.map((comment) => `\n  - ${text(commentLine(comment))}`);
    return `${text(by)} requested changes, which ${code(followUp)} takes up:${lines.join("")}`;
  }
  const branch = delivery ? `, as the branch ${code(delivery.branch)}` : "";
  if (review.dial) {
    const lines = dialSentences(review).map((sentence) => `\n  - ${text(sentence)}`);
    return `The result was accepted by ${text(by)}${branch}, with no person's review.${lines.join("")}`;
  }
  return `The result was ${decision} by ${text(by)}${branch}${reason ? ` — ${text(reason)}` : "."}`;
}

function recordLines(receipt: Receipt): string[] {
  const { runId, contract, base, resultTree, model, attested, harness, sandbox, journalHead, supersedes } = receipt;
  const { forkOf, origin } = receipt;
  const source = base.source === null ? "an empty workspace" : code(base.source);
  return [
    `Run ${code(runId)}, contract version ${contract.version}`,
    ...(origin ? [`Started by ${text(describeOrigin(origin))}${origin.url ? ` (${code(origin.url)})` : ""}`] : []),
    ...receipt.policy.map(({ level, version }) => `Policy of the ${level}, version ${version}`),
    `Started from ${source}${base.commit ? ` at ${code(base.commit)}` : ""}${base.uploaded && base.kind !== "url" ? ", uploaded" : ""}`,
    ...(receipt.parent ? [`A ${receipt.parent.role} of ${code(receipt.parent.runId)}`] : []),
    ...(forkOf ? [`Forked from ${code(forkOf.runId)} at event ${forkOf.seq}, tree ${code(forkOf.tree)}`] : []),
    `Result tree ${code(resultTree)}${receipt.takenAttempt ? `, of attempt ${receipt.takenAttempt}` : ""}`,
    ...(model ? [`Model ${code(model.id)}${model.scripted ? " (scripted)" : ""}, harness ${code(harness)}`] : []),
    ...(!model && receipt.harnessVersion ? [`Harness ${code(harness)}`] : []),
    ...(receipt.canary ? [`${describeCanaryMark(receipt.canary)}, by the canary ${code(receipt.canary.id)}`] : []),
    ...(receipt.agent ? [`Agent: ${text(receipt.agent.name)}`] : []),
    ...(receipt.fallback
      ? [`Fallback model ${code(receipt.fallback.id)}, from turn ${receipt.fallback.fromTurn}`]
      : []),
    ...(receipt.trial ? [`A trial of the eval ${code(receipt.trial.evalId)}: its result goes nowhere`] : []),
    ...(receipt.rollbackOf ? [`Rolls back ${code(receipt.rollbackOf)}, with no agent`] : []),
    ...(attested?.forDelivery
      ? [`Checks the result of ${code(attested.ref)} again, rebased by ${code(attested.forDelivery)}`]
      : []),
    ...(attested && !attested.forDelivery
      ? [`Work done elsewhere: ${code(attested.ref)}${attested.commit ? ` at ${code(attested.commit)}` : ""}`]
      : []),
    `Sandbox: ${sandbox.isolated ? (sandbox.driver ?? "no command ran") : "none"}`,
    `Journal head ${code(journalHead.hash)}, event ${journalHead.seq}`,
    ...(supersedes ? [`Replaces the receipt as of ${code(supersedes.hash)}, event ${supersedes.seq}`] : []),
  ];
}

/** Agents write some of this, so it must not be able to add a heading, a link, an image or HTML. */
function text(value: string): string {
  return oneLine(value)
    .replace(/[\\`*[\]<]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
    .replace(/^[#>~+-]/, "\\$&");
}

function code(value: string): string {
  const line = visible(value).replaceAll("\n", "\\n");
  const longestRun = (line.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = "`".repeat(longestRun + 1);
  return longestRun > 0 || line === "" ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}
