import { namesIn } from "@/server/contract/templates";
import type { Args } from "@/server/contract/tools";
import type { Effect } from "@/server/run/effects";
import type { ToolFacts } from "@/server/run/rights";
import { type Filled, fillText, valueAt, type Values } from "./template";

/** The arguments of the call that undoes an effect. They are journalled and shown, so no secret is filled in. */
export function undoArguments(
  tool: ToolFacts,
  effect: Effect,
): { ok: true; args: Args } | { ok: false; problem: string } {
  const { undo } = tool.behaviour;
  if (!undo) return { ok: false, problem: `${tool.name} declares no undo.` };
  const filled = fill(undo.args, { args: effect.args, result: effect.result, key: effect.id });
  return filled.ok ? { ok: true, args: filled.value as Args } : filled;
}

/** A text that is one whole template takes its value's type. */
function fill(written: unknown, values: Values): Filled<unknown> {
  if (typeof written === "string") {
    const [name] = namesIn(written);
    return name !== undefined && written === `\${${name}}` ? valueAt(name, values) : fillText(written, values);
  }
  if (typeof written !== "object" || written === null) return { ok: true, value: written };
  const entries: [string, unknown][] = [];
  for (const [key, each] of Object.entries(written)) {
    const filled = fill(each, values);
    if (!filled.ok) return filled;
    entries.push([key, filled.value]);
  }
  return { ok: true, value: Array.isArray(written) ? entries.map(([, each]) => each) : Object.fromEntries(entries) };
}
