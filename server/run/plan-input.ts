import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import { hasSameSteps, MAX_STEP_CHARACTERS, MAX_STEPS, STEP_STATUSES, type PlanStep } from "./plan";
import { cycleIn, STANDING_WORDS } from "./plan-graph";

const MAX_ID_CHARACTERS = 40;
const MAX_REASON_CHARACTERS = 1000;

/** What models and other agents' own tools call each field, the likeliest first. */
const FIELD_NAMES = {
  id: ["id"],
  text: ["text", "step", "title", "content", "task", "name", "description"],
  status: ["status", "state"],
  needs: ["needs", "dependson", "dependencies", "deps", "after", "requires", "blockedby"],
};
const KNOWN_FIELDS = new Set([...Object.values(FIELD_NAMES).flat(), "priority", "activeform"]);
const STATUS_NAMES = {
  pending: ["pending", "todo", "open", "notstarted", "blocked"],
  in_progress: ["inprogress", "doing", "active", "started", "running"],
  done: ["done", "complete", "completed", "finished"],
  failed: ["failed", "error"],
  skipped: ["skipped", "cancelled", "canceled", "dropped"],
};
const LIST_MARK = /^(?:(?:[-*]|\d+[.)]) +)?(?:\[([ xX])\] +)?/;

const stepId = z
  .string()
  .min(1)
  .max(MAX_ID_CHARACTERS)
  .regex(/^[^,]*$/, "must have no comma");
const writtenStepSchema = z.strictObject({
  id: stepId.optional().describe("Default: its number, from 1."),
  text: z.string().min(1).max(MAX_STEP_CHARACTERS).optional(),
  status: z.enum(STEP_STATUSES).optional(),
  needs: z.array(z.string()).max(MAX_STEPS).optional().describe("Ids of the steps that must be done first."),
});
type WrittenStep = z.infer<typeof writtenStepSchema>;

export const planInputSchema = z.strictObject({
  steps: z.preprocess(tidySteps, z.array(writtenStepSchema).min(1).max(MAX_STEPS)),
  reason: z.string().trim().max(MAX_REASON_CHARACTERS).optional().describe("Why the steps changed."),
});
export type PlanInput = z.infer<typeof planInputSchema>;

function tidySteps(steps: unknown): unknown {
  const list = typeof steps === "string" ? listIn(steps) : steps;
  return Array.isArray(list) ? list.map(tidyStep) : list;
}

function listIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text.split("\n").filter((line) => line.trim() !== "");
  }
}

function tidyStep(step: unknown): unknown {
  if (typeof step === "string") {
    const [mark = "", tick] = LIST_MARK.exec(step.trim()) ?? [];
    return { text: words(step.trim().slice(mark.length)), status: tick?.trim() ? "done" : undefined };
  }
  if (typeof step !== "object" || step === null || Array.isArray(step)) return step;
  const given = new Map(Object.entries(step).map(([name, value]) => [plainName(name), value ?? undefined]));
  const field = (name: keyof typeof FIELD_NAMES): unknown =>
    FIELD_NAMES[name].map((each) => given.get(each)).find((value) => value !== undefined);
  const [status, needs] = [field("status"), field("needs")];
  const named = Object.entries(STATUS_NAMES).find(([, names]) => names.includes(plainName(String(status))));
  const needed = typeof needs === "string" ? needs.split(",") : needs === undefined ? undefined : [needs].flat();
  return {
    // A misspelt field may hold a dependency, so it is refused and not dropped.
    ...Object.fromEntries(Object.entries(step).filter(([name]) => !KNOWN_FIELDS.has(plainName(name)))),
    id: words(field("id")),
    text: words(field("text")),
    status: named?.[0] ?? status,
    needs: needed?.map(words).filter((need) => need !== ""),
  };
}

function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

/** On one line, so that a step cannot pose as two. */
function words(value: unknown): unknown {
  return typeof value === "string" || typeof value === "number" ? String(value).replace(/\s+/g, " ").trim() : value;
}

export type ReadPlan = { ok: true; steps: PlanStep[] } | { ok: false; error: string };

/** The whole plan after an update. What the update leaves unsaid about a known step stays as it was. */
export function readPlan(current: PlanStep[], input: PlanInput, mustGiveReason: boolean): ReadPlan {
  const fault = faultInIds(current, input.steps);
  if (fault) return { ok: false, error: fault };
  const isProgress = input.steps.every(({ text }) => text === undefined);
  const written = isProgress
    ? current.map(({ id }) => input.steps.find((step) => step.id === id) ?? { id })
    : input.steps;
  const steps = completed(current, written);

  const error = unknownNeed(steps) ?? cycleFault(steps) ?? earlyStart(current, steps);
  if (error) return { ok: false, error };
  if (mustGiveReason && !input.reason && !hasSameSteps(current, steps)) {
    return { ok: false, error: 'You are changing the steps after a failure. Say why in "reason".' };
  }
  return { ok: true, steps };
}

function faultInIds(current: PlanStep[], written: WrittenStep[]): string | undefined {
  for (const [index, { id, text }] of written.entries()) {
    if (id !== undefined && written.findIndex((step) => step.id === id) < index)
      return `Two steps have the id "${id}". Give each its own.`;
    if (text !== undefined || current.some((step) => step.id === id)) continue;
    return id === undefined
      ? `Step ${index + 1} has neither a text nor an id.`
      : `There is no step "${id}". ${idsOf(current)} A new step needs a text, and goes in a list of all the steps.`;
  }
  return undefined;
}

function completed(current: PlanStep[], written: WrittenStep[]): PlanStep[] {
  const taken = new Set(written.flatMap(({ id }) => id ?? []));
  const knowns = written.map(({ id, text }) => {
    const known = current.find((step) =>
      id === undefined ? step.text === text && !taken.has(step.id) : step.id === id,
    );
    if (known) taken.add(known.id);
    return known;
  });
  const freeId = (number: number): string => {
    if (taken.has(String(number))) return freeId(number + 1);
    taken.add(String(number));
    return String(number);
  };
  const steps = written.map((step, index): PlanStep => {
    const known = knowns[index];
    const text = step.text ?? known?.text ?? "";
    return {
      id: step.id ?? known?.id ?? freeId(index + 1),
      text,
      status: step.status ?? (known?.text === text ? known.status : "pending"),
      needs: step.needs ?? known?.needs.filter((id) => knowns.some((kept) => kept?.id === id)) ?? [],
    };
  });
  const idFor = (need: string): string =>
    (steps.find(({ id }) => id === need) ?? steps.find(({ text }) => text === need))?.id ?? need;
  return steps.map((step) => ({ ...step, needs: [...new Set(step.needs.map(idFor))] }));
}

function unknownNeed(steps: PlanStep[]): string | undefined {
  for (const { id, needs } of steps) {
    const unknown = needs.find((need) => !steps.some((step) => step.id === need));
    if (unknown !== undefined)
      return `The step "${id}" needs "${oneLine(unknown, MAX_ID_CHARACTERS)}", which is no step. ${idsOf(steps)}`;
  }
  return undefined;
}

function cycleFault(steps: PlanStep[]): string | undefined {
  const cycle = cycleIn(steps);
  return cycle && `These steps wait for each other: ${cycle.join(" needs ")}. Remove one of those dependencies.`;
}

/** A step that was done stays so, even when one that it needed is later found to have failed. */
function earlyStart(current: PlanStep[], steps: PlanStep[]): string | undefined {
  for (const step of steps) {
    if (step.status !== "in_progress" && step.status !== "done") continue;
    const before = current.find(({ id, status }) => id === step.id && status === step.status);
    const open = steps.find(
      ({ id, status }) =>
        step.needs.includes(id) && !before?.needs.includes(id) && status !== "done" && status !== "skipped",
    );
    if (!open) continue;
    const fix = open.status === "failed" ? "Try that one again, or revise the plan." : "Finish or skip that one first.";
    return `The step "${step.id}" cannot be ${STANDING_WORDS[step.status]}: it needs "${open.id}", whose status is ${open.status}. ${fix}`;
  }
  return undefined;
}

function idsOf(steps: PlanStep[]): string {
  return steps.length > 0 ? `The ids are: ${steps.map(({ id }) => id).join(", ")}.` : "There is no plan yet.";
}
