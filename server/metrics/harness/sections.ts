import { oneLine } from "@/server/base/visible";
import { outsideAgentName } from "@/server/contract/agent";
import { agentsOf } from "@/server/contract/candidates";
import { describeClauses } from "@/server/contract/clauses";
import type { Contract, Hold } from "@/server/contract/contract";
import { ladderOf } from "@/server/contract/ladder";
import { counted, formatUsd } from "@/server/receipt/figures";
import { writtenName } from "@/server/run/control";
import type { Evidence } from "./evidence";
import { outsideToolsOf } from "./traits";
import { commonest, list, some, wordingFor, type Said, type Wording } from "./wording";

const ALWAYS = "Always";
const BY_WORKER = "By the worker's settings";
const HOLDS: Hold[] = ["enforced", "judged", "advisory"];

export interface SheetRow {
  label: string;
  /** Null when nothing is configured. */
  configured: string | null;
  /** Null when the latest runs show nothing of it. */
  used: string | null;
}

export interface SheetSection {
  id: string;
  title: string;
  rows: SheetRow[];
}

type Rows = Record<string, [configured: Said, used: Said]>;

const SECTIONS: Record<string, (evidence: Evidence, say: Wording) => Rows> = {
  Contract: contract,
  Context: context,
  Tools: tools,
  State: state,
  Policy: policy,
  Verification: verification,
  Recovery: recovery,
  Observability: observability,
};

export function sectionsOf(evidence: Evidence): SheetSection[] {
  const say = wordingFor(evidence);
  return Object.entries(SECTIONS).map(([title, rowsOf]) => ({
    id: title.toLowerCase(),
    title,
    rows: Object.entries(rowsOf(evidence, say)).map(([label, [configured, used]]) => ({ label, configured, used })),
  }));
}

function contract({ runs, harnessVersion }: Evidence, say: Wording): Rows {
  const holds = (terms: Contract): Said => {
    const clauses = describeClauses(terms);
    return list(HOLDS.map((hold) => `${clauses.filter((clause) => clause.hold === hold).length} ${hold}`));
  };
  return {
    Objective: [say.terms(({ objective }) => oneLine(objective, 200)), some(runs.length, "finished run")],
    Clauses: [say.terms(holds), null],
    Scope: [say.terms(({ scope }) => list(scope.paths)), null],
    Protected: [say.terms(({ constraints }) => list(constraints.protect)), null],
    Budget: [
      say.terms(({ budget }) =>
        list(Object.entries(budget).map(([name, most]) => most !== undefined && `${writtenName(name)} ${most}`)),
      ),
      say.runs(({ used }) => used.verdict === "stopped", "Stopped"),
    ],
    Agent: [
      say.terms((terms) => list(agentsOf(terms).map((agent) => outsideAgentName(agent) ?? "built-in"))),
      commonest(runs.map(({ agent }) => [agent, 1])),
    ],
    Model: [
      say.terms((terms) => list(agentsOf(terms).map(({ model }) => model))),
      commonest(runs.map(({ model }) => [model, 1])),
    ],
    "Harness version": [
      harnessVersion > 0 ? `Version ${harnessVersion}` : null,
      commonest(runs.map(({ harness }) => [harness, 1])),
    ],
  };
}

function context({ documents, skills, memories, runs }: Evidence, say: Wording): Rows {
  return {
    "Instruction files": ["Read from the repository", say.runs(({ used }) => used.instructionFiles, "Found")],
    Documents: [
      some(documents, "current document"),
      say.runs(({ used }) => used.tools.some(([name]) => name === "read_document"), "Read"),
    ],
    Skills: [
      some(skills, "project skill"),
      commonest(runs.flatMap(({ used }) => used.skills.map((name): [string, number] => [name, 1]))),
    ],
    Memory: [memories > 0 ? `${memories} active` : null, say.runs(({ used }) => used.recalledMemories, "In the brief")],
    Compaction: [
      say.terms(({ agent: { contextTokens, summariser } }) =>
        list([contextTokens !== undefined && `${contextTokens} tokens`, summariser && `summariser ${summariser}`]),
      ),
      say.runs(({ used }) => used.compactions, "Compacted"),
    ],
  };
}

function tools(evidence: Evidence, say: Wording): Rows {
  const outside = (terms: Contract): Said =>
    list(outsideToolsOf(terms, evidence).map((tool) => `${tool.name} (${tool.kind === "http" ? tool.risk : "MCP"})`));
  const effects = say.total(({ used }) => used.effects);
  const confirmed = say.total(({ used }) => used.confirmedEffects);
  return {
    Calls: [
      say.terms((terms) => (terms.tools.builtIn ? list([...terms.tools.builtIn, "finish"]) : "All built-in tools")),
      commonest(evidence.runs.flatMap(({ used }) => used.tools)),
    ],
    "HTTP and MCP": [say.terms(outside), effects > 0 ? `${counted(effects, "effect")}, ${confirmed} confirmed` : null],
    Registry: [list(evidence.registered.map(({ name }) => name)), null],
    Network: [say.terms(({ workspace }) => list(workspace.network)), null],
    Sandbox: [BY_WORKER, say.runs(({ used }) => used.unsandboxed, "Missing") ?? say.runs(() => true, "Isolated")],
  };
}

function state(_: Evidence, say: Wording): Rows {
  return {
    Checkpoints: [
      ALWAYS,
      some(
        say.total(({ used }) => used.checkpoints),
        "checkpoint",
      ),
    ],
    Plan: [
      say.terms(({ approvalRequired }) => (approvalRequired.plan ? "Needs approval" : null)),
      say.runs(({ used }) => used.hasPlan, "Kept"),
    ],
    Notes: [null, say.runs(({ used }) => used.notes, "Written")],
    "Child runs": [
      say.terms(({ bestOf }) => (bestOf ? `Best of ${bestOf.length}` : null)),
      say.runs(({ used }) => used.children, "Started"),
    ],
  };
}

function policy({ policies, project, secrets }: Evidence, say: Wording): Rows {
  const saved = policies.map(
    ({ level, rules }) => rules.length > 0 && `${counted(rules.length, "rule")} of the ${level}`,
  );
  const { dailyUsd, monthlyUsd, concurrency } = project;
  return {
    Rules: [
      list([...saved, say.terms((terms) => some(terms.policy.length, "contract rule"))]),
      some(
        say.total(({ used }) => used.refusedCalls),
        "refused call",
      ),
    ],
    Approvals: [
      say.terms(({ approvalRequired: { commands, paths, pathsOnce, tools: named, sentences } }) =>
        list([...commands, ...paths, ...pathsOnce, ...named, ...sentences]),
      ),
      some(
        say.total(({ answeredApprovals }) => answeredApprovals),
        "answer",
      ),
    ],
    "Project limits": [
      list([
        dailyUsd !== null && `${formatUsd(dailyUsd)} a day`,
        monthlyUsd !== null && `${formatUsd(monthlyUsd)} a month`,
        concurrency !== null && `${counted(concurrency, "run")} at once`,
      ]),
      null,
    ],
    Secrets: [some(secrets, "secret"), null],
  };
}

function verification({ runs }: Evidence, say: Wording): Rows {
  const claims = say.total((run) => run.claims);
  return {
    Checks: [
      say.terms((terms) => list(ladderOf(terms).map(({ check }) => check.name))),
      say.runs(({ used }) => used.checks, "Run"),
    ],
    Safeguards: [
      say.terms(({ acceptance: { checks } }) =>
        list([
          checks.some(({ failsBefore }) => failsBefore) && "fails before",
          checks.some(({ testFirst }) => testFirst) && "test first",
          checks.some(({ hidden }) => Object.keys(hidden).length > 0) && "hidden files",
          checks.some(({ isolated }) => isolated) && "isolated",
          checks.some(({ canaries }) => canaries) && "canaries",
        ]),
      ),
      null,
    ],
    Sentences: [
      say.terms(({ acceptance: { sentences }, judge }) =>
        sentences.length > 0 ? `${sentences.length}, for ${judge ? "a judge" : "a person"}` : null,
      ),
      say.runs(({ used }) => used.rulings, "Ruled on"),
    ],
    Claims: [ALWAYS, claims > 0 ? `${say.total((run) => run.unsupportedClaims)} of ${claims} refuted` : null],
    Verdicts: [ALWAYS, commonest(runs.map(({ used }) => [used.verdict, 1]))],
  };
}

function recovery({ runs }: Evidence, say: Wording): Rows {
  const troubled = say.total(({ toolFailureRuns }) => toolFailureRuns);
  const recovered = say.total(({ recoveredRuns }) => recoveredRuns);
  const classes = runs.flatMap(({ used }) => used.failureClasses);
  return {
    Attempts: [
      say.terms(({ budget }) => `Up to ${budget.attempts}`),
      say.runs(({ used }) => used.attempts > 1, "Retried"),
    ],
    "Fallback model": [
      say.terms((terms) => list(agentsOf(terms).map(({ fallback }) => fallback))),
      say.runs(({ used }) => used.fellBack, "Took over"),
    ],
    Failures: [ALWAYS, commonest(classes.map(([name, count]) => [name.replaceAll("_", " "), count]))],
    "After a tool failure": [null, troubled > 0 ? `${recovered} of ${counted(troubled, "run")} verified` : null],
  };
}

function observability({ endpoints, raisedDials }: Evidence, say: Wording): Rows {
  const reviews = say.total((run) => run.reviews);
  const timed = say.total(({ timedReviews }) => timedReviews);
  return {
    Journal: [
      ALWAYS,
      some(
        say.total(({ used }) => used.events),
        "event",
      ),
    ],
    Traces: [BY_WORKER, say.runs(({ wasTraced }) => wasTraced, "On")],
    Webhooks: [some(endpoints, "endpoint"), null],
    Cost: ["For models with a price", say.runs(({ pricedRuns }) => pricedRuns, "Known")],
    Reviews: [ALWAYS, say.runs((run) => run.reviews, "Recorded")],
    "Autonomy dial": [list(raisedDials), say.runs(({ used }) => used.autoAccepted ?? false, "Accepted the result")],
    "Review time": [
      "On the receipt page and in the inbox",
      reviews > 0 ? `Measured in ${timed} of ${counted(reviews, "review")}` : null,
    ],
  };
}
