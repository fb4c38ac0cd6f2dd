import type { Check, Contract } from "./contract";
import { DEFAULTS } from "./defaults";
import { normaliseDeliver } from "./deliver";
import { isSentence } from "./names";
import { normaliseDeclared } from "./normalise-declared";
import { normaliseTool } from "./normalise-tool";
import { withNeededTools } from "./order-of-work";
import type { WrittenContract } from "./written";
import { normaliseAgent } from "./written-agent";
import { normaliseCandidates } from "./written-candidates";
import { isCommandCheck, type WrittenCommandCheck } from "./written-check";
import { normaliseParameters } from "./written-parameters";
import { normaliseRule } from "./written-rule";

const BUILD_WORD = /\b(build|compile)\b/i;

/** Fills in the defaults, and sorts each list into what code can hold and what is a sentence. */
export function normalise(written: WrittenContract): Contract {
  const { workspace = {}, scope = [], constraints = [], acceptance = [], budget = {} } = written;
  const approvals = written.approval_required ?? [];
  const rules = structured(approvals);
  const scopePaths = scope.flatMap((item) => (typeof item !== "string" ? item.path : isSentence(item) ? [] : [item]));
  const checks = structured(acceptance).filter(isCommandCheck).map(normaliseCheck);
  const surroundings = {
    hasServices: Boolean(workspace.services?.length),
    builds: checks.filter(({ build }) => build),
  };
  const declared = structured(acceptance).flatMap((item) => normaliseDeclared(item, surroundings) ?? []);
  const approvesPlan = rules.some((rule) => rule.plan);
  return withoutAbsent({
    name: written.name,
    objective: written.objective,
    kind: written.kind,
    parameters: normaliseParameters(written.parameters),
    workspace: withoutAbsent({
      source: workspace.source,
      ref: workspace.ref,
      setup: workspace.setup?.join("\n") || undefined,
      network: distinct(workspace.network ?? []),
      env: workspace.env ?? {},
      services: (workspace.services ?? []).map(withoutAbsent),
      limits: workspace.limits && withoutAbsent(workspace.limits),
    }),
    scope: { paths: distinct(scopePaths), sentences: sentences(scope).filter(isSentence) },
    constraints: {
      protect: distinct(structured(constraints).flatMap((item) => item.protect)),
      sentences: sentences(constraints),
    },
    acceptance: { checks, declared, sentences: sentences(acceptance) },
    approvalRequired: {
      commands: distinct(rules.flatMap((rule) => rule.command ?? [])),
      paths: distinct(rules.flatMap((rule) => (rule.once ? [] : (rule.path ?? [])))),
      pathsOnce: distinct(rules.flatMap((rule) => (rule.once ? (rule.path ?? []) : []))),
      ...(approvesPlan && { plan: true as const }),
      tools: distinct(rules.flatMap((rule) => rule.tool ?? [])),
      sentences: sentences(approvals),
    },
    tools: withoutAbsent({
      builtIn: written.built_in_tools && withNeededTools(written.built_in_tools, approvesPlan, checks),
      named: sentences(written.tools ?? []),
      declared: structured(written.tools ?? []).map(normaliseTool),
    }),
    policy: (written.policy ?? []).map(normaliseRule),
    budget: withoutAbsent({
      attempts: budget.attempts ?? DEFAULTS.attempts,
      turns: budget.turns ?? DEFAULTS.turns,
      minutes: budget.minutes ?? DEFAULTS.minutes,
      usd: budget.usd,
      stalledAttempts: budget.stalled_attempts,
      deletedFiles: budget.deleted_files,
    }),
    agent: withoutAbsent(normaliseAgent(written.agent)),
    bestOf: written.best_of && normaliseCandidates(written.best_of),
    deliver: written.deliver && normaliseDeliver(written.deliver),
    judge: written.judge === true ? {} : written.judge || undefined,
  });
}

export function normaliseCheck(written: WrittenCommandCheck): Check {
  const name = written.name ?? written.run;
  const mayBuild = !written.report && !written.isolated && Object.keys(written.hidden ?? {}).length === 0;
  return withoutAbsent({
    name,
    run: written.run,
    stage: written.stage ?? DEFAULTS.stage,
    report: written.report,
    timeoutMs: written.timeout ?? DEFAULTS.timeoutMinutes * 60_000,
    build: written.build ?? (mayBuild && (BUILD_WORD.test(name) || BUILD_WORD.test(written.run))),
    failsBefore: written.fails_before ?? false,
    testFirst: written.test_first || undefined,
    knownFailures: distinct(written.known_failures ?? []),
    hidden: written.hidden ?? {},
    reruns: written.reruns ?? DEFAULTS.reruns,
    canaries: written.canaries ?? true,
    isolated: isolationOf(written.isolated),
    artifacts: distinct(written.artifacts ?? []),
  });
}

function isolationOf(written: WrittenCommandCheck["isolated"]): Check["isolated"] {
  if (!written) return undefined;
  return written === true ? { ports: [] } : withoutAbsent({ ...written, ports: [...new Set(written.ports)] });
}

function sentences(items: unknown[]): string[] {
  return distinct(items.filter((item) => typeof item === "string"));
}

function structured<Item extends object>(items: (string | Item)[]): Item[] {
  return items.filter((item) => typeof item !== "string");
}

function distinct(items: string[]): string[] {
  return [...new Set(items)];
}

/** So that a contract equals its own JSON. */
function withoutAbsent<Value extends object>(value: Value): Value {
  return Object.fromEntries(Object.entries(value).filter(([, each]) => each !== undefined)) as Value;
}
