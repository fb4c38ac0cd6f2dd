import type { Check, Contract } from "./contract";
import { isSentence } from "./names";
import { DEFAULTS, type WrittenCheck, type WrittenContract } from "./written";

const BUILD_WORD = /\b(build|compile)\b/i;

/** Fills in the defaults, and sorts each list into what code can hold and what is a sentence. */
export function normalise(written: WrittenContract): Contract {
  const { workspace = {}, scope = [], constraints = [], acceptance = [], budget = {} } = written;
  const approvals = written.approval_required ?? [];
  const rules = structured(approvals);
  const scopePaths = scope.flatMap((item) => (typeof item !== "string" ? item.path : isSentence(item) ? [] : [item]));
  return withoutAbsent({
    name: written.name,
    objective: written.objective,
    workspace: withoutAbsent({
      source: workspace.source,
      ref: workspace.ref,
      setup: workspace.setup?.join("\n") || undefined,
      network: distinct(workspace.network ?? []),
      env: workspace.env ?? {},
      services: workspace.services ?? [],
    }),
    scope: { paths: distinct(scopePaths), sentences: sentences(scope).filter(isSentence) },
    constraints: {
      protect: distinct(structured(constraints).flatMap((item) => item.protect)),
      sentences: sentences(constraints),
    },
    acceptance: { checks: structured(acceptance).map(normaliseCheck), declared: [], sentences: sentences(acceptance) },
    approvalRequired: {
      commands: distinct(rules.flatMap((rule) => rule.command ?? [])),
      paths: distinct(rules.flatMap((rule) => rule.path ?? [])),
      tools: distinct(rules.flatMap((rule) => rule.tool ?? [])),
      sentences: sentences(approvals),
    },
    budget: withoutAbsent({
      attempts: budget.attempts ?? DEFAULTS.attempts,
      turns: budget.turns ?? DEFAULTS.turns,
      minutes: budget.minutes ?? DEFAULTS.minutes,
      usd: budget.usd,
    }),
    agent: withoutAbsent({ model: written.agent?.model }),
    judge: written.judge === true ? {} : written.judge || undefined,
  });
}

export function normaliseCheck(written: WrittenCheck): Check {
  const name = written.name ?? written.run;
  return withoutAbsent({
    name,
    run: written.run,
    stage: written.stage ?? DEFAULTS.stage,
    report: written.report?.toLowerCase() === "tap" ? "tap" : written.report,
    timeoutMs: written.timeout ?? DEFAULTS.timeoutMinutes * 60_000,
    build: written.build ?? (!written.report && (BUILD_WORD.test(name) || BUILD_WORD.test(written.run))),
    failsBefore: written.fails_before ?? false,
    knownFailures: distinct(written.known_failures ?? []),
    hidden: written.hidden ?? {},
    reruns: written.reruns ?? DEFAULTS.reruns,
    canaries: written.canaries ?? true,
    isolated: written.isolated ? { ports: [], ...(written.isolated === true ? {} : written.isolated) } : undefined,
    artifacts: distinct(written.artifacts ?? []),
  });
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
