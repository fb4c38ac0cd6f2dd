import { z } from "zod";
import { ANY_SCALAR, conflict, duration, flag, list, optional, QUANTITY, text } from "./fields";
import { quote } from "./findings";
import { celEnvironment } from "./kinds/cel.mjs";
import { readHeaderName } from "./kinds/http";
import { readCondition } from "./kinds/read-back";
import { readChoice, readLiteralPath } from "./names";
import { readWaitMs } from "./quantities";
import { Refusal, scalar } from "./scalar";
import { inlineData } from "./shapes";
import { readTemplate, readUrlTemplate, type Root, textsIn } from "./templates";

export const TOOL_DEFAULTS = { httpSeconds: 30, mcpSeconds: 60, confirmMinutes: 2 };

const METHODS = ["get", "head", "post", "put", "patch", "delete"];
const EFFECT_HEADERS = /^(idempotency-key|belay-callback-url|expect|keep-alive)$/i;

export const method = scalar(
  (value) => {
    const name = readChoice(value, METHODS);
    return name instanceof Refusal ? name : name.toUpperCase();
  },
  { enum: [...METHODS.map((name) => name.toUpperCase()), ...METHODS] },
);

export function urlTemplate(...roots: Root[]): z.ZodType<string, string> {
  return scalar((value) => readUrlTemplate(value, roots));
}

export function headerTemplates(...roots: Root[]): z.ZodType<Record<string, string>> {
  const name = scalar((value) =>
    EFFECT_HEADERS.test(value)
      ? new Refusal(`Belay sets the header ${quote(value)} itself. Remove it.`)
      : readHeaderName(value),
  );
  const content = scalar(
    (value) =>
      /[^\t -~]/.test(value)
        ? new Refusal("a header is one line of ASCII. Remove the other characters.")
        : readTemplate(value, roots),
    ANY_SCALAR,
  );
  return z.record(name, content);
}

function readSecretName(value: string): string | Refusal {
  return /^[A-Za-z_]\w*$/.test(value) ? value : new Refusal("write the secret's name alone, such as BILLING_HOOK.");
}

function refuseTemplates(args: unknown, roots: Root[], context: z.RefinementCtx): void {
  const fault = textsIn(args)
    .map((each) => readTemplate(each, roots))
    .find((read) => read instanceof Refusal);
  if (fault) conflict(context, "args", fault.message);
}

const condition = scalar((value) => readCondition(value, "tool"));

const precondition = z
  .strictObject({
    url: optional(urlTemplate("args", "secrets"), "What to GET first. Without it, `require` sees only `args`."),
    require: condition.describe("A CEL condition."),
    reason: optional(text, "What the agent is told when it does not hold."),
  })
  .superRefine(({ url, require }, context) => {
    if (celEnvironment(url ? "lookUp" : "call").check(require).valid) return;
    const cause = url ? 'there is no "result" or "key" before the call.' : 'with no "url", it sees only "args".';
    conflict(context, "require", `${cause} Remove the other names${url ? "" : ', or add a "url"'}.`);
  });

const confirm = z
  .strictObject({
    url: optional(urlTemplate("args", "result", "key", "secrets"), "What to poll."),
    until: optional(condition, "A CEL condition that shows success. Default: any 2xx reply, or any callback."),
    failed: optional(condition, "A CEL condition that shows failure."),
    callback: optional(scalar(readSecretName), "The name of the secret that the service signs its callback with."),
    within: optional(
      scalar(readWaitMs, QUANTITY),
      `How long to wait, up to \`7d\`. Default: ${TOOL_DEFAULTS.confirmMinutes}m.`,
    ),
  })
  .superRefine(({ url, callback }, context) => {
    if (!url && !callback) conflict(context, undefined, 'nothing would confirm it. Add a "url" or a "callback".');
  });

const reconcile = z.strictObject({
  url: urlTemplate("args", "key", "secrets").describe("What to GET. A 404 means that the call did not take place."),
  found: optional(condition, "A CEL condition that shows that it did. Default: any 2xx reply."),
});

const dryRun = z
  .strictObject({
    method: optional(method, "Another HTTP method."),
    url: optional(urlTemplate("args", "secrets"), "Another URL."),
    headers: optional(headerTemplates("args", "secrets"), "Headers to add."),
    args: optional(inlineData, "Arguments to add or replace."),
  })
  .superRefine(({ args }, context) => refuseTemplates(args, [], context));

const undo = z
  .strictObject({
    tool: text.describe("The tool to call: one of the contract's, or `SERVER__TOOL`."),
    args: optional(inlineData, "Its arguments. They may hold `${args.NAME}`, `${result.NAME}` and `${key}`."),
  })
  .superRefine(({ args }, context) => refuseTemplates(args, ["args", "result", "key"], context));

/** The keys that an HTTP tool, an MCP server and one tool of such a server share. */
export const behaviourFields = {
  timeout: optional(
    duration,
    `How long a call may take. Default: ${TOOL_DEFAULTS.httpSeconds}s; for MCP ${TOOL_DEFAULTS.mcpSeconds}s, counted from the last progress.`,
  ),
  idempotent: optional(flag, "Sending a call again with the same key changes nothing more. Default: false."),
  from_base: optional(
    z.record(z.string(), scalar(readLiteralPath)),
    "Arguments that Belay fills, each with the text of a file as the run got it. The agent cannot change them.",
  ),
  preconditions: optional(list(precondition), "What must hold before a call is sent."),
  success: optional(condition, "A CEL condition that the reply must meet to count as success."),
  confirm: optional(confirm, "Later evidence that the effect took place."),
  reconcile: optional(reconcile, "How to find out whether a call took place when its answer was lost."),
  dry_run: optional(dryRun, "What to change in a call so that it only says what it would do."),
  undo: optional(undo, "The call that undoes it, for a rollback."),
};

export type WrittenBehaviour = z.output<z.ZodObject<typeof behaviourFields>>;
