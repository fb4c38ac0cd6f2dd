import { z } from "zod";
import { choice, conflict, count, flag, list, optional, text } from "@/server/contract/fields";
import { quote } from "@/server/contract/findings";
import { MAX_PATTERN_LENGTH } from "@/server/contract/names";
import { Refusal, scalar } from "@/server/contract/scalar";
import { readCron, readTimezone, type Schedule } from "./cron";
import { readExpression } from "./expressions";
import { DEFAULT_PER_HOUR } from "./limits";

const TRIGGER_NAME: RegExp = /^[a-z\d][\w.-]{0,63}$/i;
const FORGE_EVENTS = ["labelled", "comment", "build_failed"] as const;

const name = scalar((value) =>
  TRIGGER_NAME.test(value)
    ? value
    : new Refusal(`${quote(value)} cannot be a name. Use up to 64 letters, digits, ".", "_" and "-".`),
);
const branches = scalar((value) =>
  value.length <= MAX_PATTERN_LENGTH ? value : new Refusal(`this is over ${MAX_PATTERN_LENGTH} characters long.`),
);

const on = z
  .strictObject({
    cron: optional(scalar(readCron), "Five fields, or a word such as `@daily`."),
    timezone: optional(scalar(readTimezone), "The IANA time zone of `cron`. Default: UTC."),
    missed: optional(choice(["once", "skip"] as const), "What becomes of ticks that passed while no worker ran."),
    webhook: optional(flag, "Fire on a signed POST."),
    forge: optional(text, "The forge connection. Default: the project's only one."),
    labelled: optional(list(text), "Fire when an issue gets one of these labels."),
    comment: optional(list(text), "Fire when a comment begins with one of these commands."),
    build_failed: optional(list(branches), "Fire when a build fails on one of these branches or globs."),
    from: optional(list(text), "Who may fire it: `writers`, `anyone`, or logins. Default: `writers`."),
  })
  .superRefine((given, context) => {
    const [first, second] = (["cron", "webhook", ...FORGE_EVENTS] as const).filter((key) => isGiven(given[key]));
    if (second) return conflict(context, second, `"${first}" is here too. Make a trigger for each.`);
    if (!first) {
      return conflict(context, undefined, `say what fires it: cron, webhook, ${FORGE_EVENTS.join(", ")}.`);
    }
    const needs = { timezone: ["cron"], missed: ["cron"], forge: FORGE_EVENTS, from: FORGE_EVENTS };
    for (const [key, kinds] of Object.entries<readonly string[]>(needs)) {
      if (given[key as keyof typeof needs] !== undefined && !kinds.includes(first)) {
        conflict(context, key, `"${key}" goes only with ${kinds.join(", ")}. Remove it.`);
      }
    }
    if (given.build_failed?.some((branch) => /^(true|yes|on|false|no|off)$/i.test(branch))) {
      conflict(context, "build_failed", 'name the branches, like "build_failed: main".');
    }
  });

const webhookAlone = scalar((value) =>
  value.toLowerCase() === "webhook"
    ? { webhook: true }
    : new Refusal(`${quote(value)} is unknown. Write "webhook", or keys such as "cron: 0 6 * * *" on the lines below.`),
);

export const writtenTriggerSchema = z.strictObject({
  name: optional(name, "Unique in the project."),
  contract: optional(text, "The saved contract that it starts."),
  workflow: optional(text, "The saved workflow that it starts."),
  version: optional(count, "Of that contract or workflow. Default: the newest when the trigger is saved."),
  on: optional(z.union([webhookAlone, on]), "What fires it."),
  when: optional(
    scalar((value) => readExpression(value, true)),
    "A CEL condition on `event`.",
  ),
  parameters: optional(z.record(text, list(text)), "Fixed values."),
  with: optional(z.record(text, scalar(readExpression)), "Values from `event`, as CEL."),
  overlap: optional(
    choice(["allow", "skip", "queue"] as const),
    "What a firing does while an earlier one's run goes on.",
  ),
  per_hour: optional(count, `The most runs that it starts in an hour. Default: ${DEFAULT_PER_HOUR}.`),
  unless_passing: optional(flag, "Try the contract's checks first, and start no run if they all pass."),
});
export type WrittenTrigger = z.output<typeof writtenTriggerSchema>;

export interface ForgeCause {
  kind: "forge";
  /** The connection's name. */
  forge: string | undefined;
  event: (typeof FORGE_EVENTS)[number];
  /** Labels, commands or branches. */
  among: string[];
  from: string[];
}

export type Cause = ({ kind: "schedule"; missed: "once" | "skip" } & Schedule) | { kind: "webhook" } | ForgeCause;

/** A trigger with its defaults filled in. Its row stores this shape. */
export interface Definition {
  name: string;
  starts: { kind: "contract" | "workflow"; name: string; version: number | undefined };
  on: Cause;
  when: string | undefined;
  parameters: Record<string, string | string[]>;
  with: Record<string, string>;
  overlap: "allow" | "skip" | "queue";
  perHour: number;
  unlessPassing: boolean;
}

/** What `event` has. A webhook's is its payload. */
export function eventFields(cause: Cause): string[] | undefined {
  if (cause.kind !== "forge") return cause.kind === "schedule" ? ["time"] : undefined;
  return {
    labelled: ["title", "body", "issue", "label", "url", "sender"],
    comment: ["title", "body", "issue", "command", "comment", "is_pull_request", "url", "sender"],
    build_failed: ["title", "body", "build", "branch", "commit", "url", "sender"],
  }[cause.event];
}

export function definitionOf(written: WrittenTrigger): Definition {
  const cause = causeOf(written.on ?? {});
  const fixed = Object.entries(written.parameters ?? {});
  const usualOverlap = cause.kind === "webhook" ? "allow" : written.on && "comment" in written.on ? "queue" : "skip";
  return {
    name: written.name ?? "",
    starts: {
      kind: written.workflow === undefined ? "contract" : "workflow",
      name: written.workflow ?? written.contract ?? "",
      version: written.version,
    },
    on: cause,
    when: written.when,
    parameters: Object.fromEntries(fixed.map(([key, items]) => [key, items.length === 1 ? items[0]! : items])),
    with: written.with ?? {},
    overlap: written.overlap ?? usualOverlap,
    perHour: written.per_hour ?? DEFAULT_PER_HOUR,
    unlessPassing: written.unless_passing ?? false,
  };
}

function causeOf(given: z.output<typeof on>): Cause {
  const { cron, timezone = "UTC", missed = "once", forge, from = ["writers"] } = given;
  if (cron !== undefined) return { kind: "schedule", cron, timezone, missed };
  const event = FORGE_EVENTS.find((key) => isGiven(given[key]));
  return event ? { kind: "forge", forge, event, among: given[event] ?? [], from } : { kind: "webhook" };
}

function isGiven(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}
