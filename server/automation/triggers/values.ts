import { BelayError } from "@/server/base/errors";
import { declaredAmong, type Parameters } from "@/server/contract/parameters";
import type { Definition } from "./definition";
import { evaluate } from "./expressions";

/** A parameter takes its `with`, else its fixed value, else the event's field of its name. */
export function valuesFor(definition: Definition, declared: Parameters, event: unknown): Record<string, unknown> {
  const fields = typeof event === "object" && event !== null ? (event as Record<string, unknown>) : {};
  const mapped = Object.entries(definition.with).map(([name, expression]) => {
    const evaluated = evaluate(expression, event);
    if (evaluated.ok) return [name, evaluated.value];
    throw new BelayError("bad_input", `with.${name} cannot be worked out from this event: ${evaluated.cause}.`);
  });
  const values = { ...declaredAmong(declared, fields), ...definition.parameters, ...Object.fromEntries(mapped) };
  const [inexact] = Object.entries(values).find(([, value]) => [value].flat().some(isRounded)) ?? [];
  if (inexact === undefined) return values;
  throw new BelayError("bad_input", `The number for "${inexact}" is too long to be read exactly. Send it as a string.`);
}

/** With no event but the time, an expression that needs more gives nothing. */
export function valuesByHand(definition: Definition, declared: Parameters, given: object): Record<string, unknown> {
  const event = definition.on.kind === "schedule" ? { time: new Date().toISOString() } : {};
  const known = Object.entries(definition.with).filter(([, expression]) => evaluate(expression, event).ok);
  return { ...valuesFor({ ...definition, with: Object.fromEntries(known) }, declared, event), ...given };
}

export function meetsCondition({ when }: Definition, event: unknown): boolean {
  const evaluated = when === undefined ? ({ ok: true, value: true } as const) : evaluate(when, event);
  if (evaluated.ok && typeof evaluated.value === "boolean") return evaluated.value;
  const cause = evaluated.ok ? "it gave neither true nor false" : evaluated.cause;
  throw new BelayError("bad_input", `"when" cannot be worked out for this event: ${cause}.`);
}

function isRounded(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}
