import { z } from "zod";
import { conflict, choice, duration, optional, text } from "../fields";
import { Refusal, scalar } from "../scalar";
import { celEnvironment, VARIABLES } from "./cel.mjs";

const MAX_CONDITION_LENGTH = 4096;
const DEFAULT_WITHIN_SECONDS = 30;
const DEFAULT_EVERY_SECONDS = 1;
const SHORTEST_PAUSE_MS = 100;
const TARGETS = ["sandbox", "outside"] as const;

export const SECRET = /\$\{secrets\.([A-Za-z_]\w*)\}/g;

export function namesSecret(value: string): boolean {
  return value.search(SECRET) !== -1;
}

/** Why the text's `${…}` is not a secret's name, if it is not. */
export function secretFault(value: string): Refusal | undefined {
  if (!value.replace(SECRET, "").includes("${")) return undefined;
  return new Refusal('only a secret can be filled in here. Write it like "${secrets.NAME}".');
}

export function isLoopback(url: string): boolean {
  return URL.canParse(url) && ["localhost", "127.0.0.1"].includes(new URL(url).hostname);
}

export function readCondition(value: string, subject: keyof typeof VARIABLES): string | Refusal {
  if (value.length > MAX_CONDITION_LENGTH) {
    return new Refusal(`this is longer than ${MAX_CONDITION_LENGTH} characters. Split it into several checks.`);
  }
  const names = Object.keys(VARIABLES[subject]);
  const help = `Write a CEL condition on ${names.join(", ")}, such as ${subject === "sql" ? "size(rows) == 1" : "status == 200"}.`;
  const { valid, type, error } = celEnvironment(subject).check(value);
  if (!valid) return new Refusal(`${error?.message.split("\n")[0]?.replace(/\.$/, "")}. ${help}`);
  if (type !== "bool" && type !== "dyn") return new Refusal(`this gives ${type}, not true or false. ${help}`);
  return new RegExp(`\\b(${names.join("|")})\\b`).test(value) ? value : new Refusal(`this reads no reply. ${help}`);
}

export const appFields = {
  start: optional(text, "A command that starts the app in the sandbox. `workspace.services` run there too."),
  ready: optional(text, "A command that succeeds there once the app is ready. Default: it answers."),
};

type Condition = z.ZodOptional<z.ZodType<string, string>>;
type Duration = z.ZodOptional<typeof duration>;

/** The keys that an HTTP and an SQL read-back share. */
export function readBackFields(subject: keyof typeof VARIABLES): typeof appFields & {
  expect: Condition;
  until: Condition;
  within: Duration;
  every: Duration;
  target: z.ZodOptional<z.ZodType<(typeof TARGETS)[number], string>>;
} {
  const condition = scalar((value) => readCondition(value, subject));
  const names = Object.keys(VARIABLES[subject]).map((name) => `\`${name}\``);
  return {
    expect: optional(condition, `A CEL condition on ${names.join(", ")}.`),
    until: optional(condition, "As `expect`, but asked again and again until it holds."),
    within: optional(duration, `How long to keep asking. Default with \`until\`: ${DEFAULT_WITHIN_SECONDS}s.`),
    every: optional(duration, `The pause between two tries. Default: ${DEFAULT_EVERY_SECONDS}s.`),
    ...appFields,
    target: optional(
      choice(TARGETS),
      "`sandbox` or `outside`. Default: `sandbox` for localhost when there is a `start` or a service, and no secret.",
    ),
  };
}

type Written = { url: string; headers?: Record<string, string> } & Partial<
  z.output<z.ZodObject<ReturnType<typeof readBackFields>>>
>;

export const readBackSchema = z.object({
  url: z.string(),
  condition: z.string(),
  /** 0 asks once. */
  withinMs: z.number(),
  everyMs: z.number(),
  target: z.enum(TARGETS),
  start: z.string().optional(),
  ready: z.string().optional(),
});
export type ReadBack = z.infer<typeof readBackSchema>;

export function waitOf({ within, until }: Written): number {
  return within ?? (until ? DEFAULT_WITHIN_SECONDS * 1000 : 0);
}

export function findReadBackConflicts(written: Written, context: z.RefinementCtx): void {
  const { expect, until, every, start, ready, target, url } = written;
  if (expect && until) conflict(context, "until", '"expect" and "until" are two conditions. Join them with &&.');
  if (every !== undefined && (every < SHORTEST_PAUSE_MS || every > waitOf(written))) {
    conflict(context, "every", `"every" must be from ${SHORTEST_PAUSE_MS}ms up to "within".`);
  }
  const key = start ? "start" : ready ? "ready" : target === "sandbox" ? "target" : undefined;
  if (!key) return;
  if (target === "outside") conflict(context, key, `"${key}" is for an app in the sandbox. Remove it, or "target".`);
  else if (usesSecret(written)) conflict(context, key, "a secret never enters a sandbox. Use a plain test value.");
  else if (!isLoopback(url)) conflict(context, "url", "a server in the sandbox is at localhost. Use that host.");
}

export function normaliseReadBack(written: Written, hasServices: boolean, fallback: string): ReadBack {
  const { url, start, ready } = written;
  const inSandbox = Boolean(start ?? ready) || (hasServices && isLoopback(url) && !usesSecret(written));
  return {
    url,
    condition: written.expect ?? written.until ?? fallback,
    withinMs: waitOf(written),
    everyMs: written.every ?? DEFAULT_EVERY_SECONDS * 1000,
    target: written.target ?? (inSandbox ? "sandbox" : "outside"),
    start,
    ready,
  };
}

export function describeReadBack({ condition, withinMs, start }: ReadBack): string {
  return `gives ${condition}${withinMs > 0 ? ` within ${withinMs / 1000} s` : ""}${start ? `, once started with ${start}` : ""}`;
}

function usesSecret({ url, headers = {} }: Written): boolean {
  return [url, ...Object.values(headers)].some(namesSecret);
}
