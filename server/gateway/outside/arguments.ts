import { oneLine } from "@/server/base/visible";
import type { Args } from "@/server/contract/tools";
import { isTooDeep, MAX_JSON_DEPTH } from "./json";
import { onSharedThread } from "./thread";

const MAX_FAULTS_SHOWN = 8;
const MAX_FAULT_LENGTH = 300;

/** What is wrong with the arguments by a tool's JSON Schema, a short phrase each. What cannot be checked is a fault. */
export async function faultsIn(args: Args, schema: Args): Promise<string[]> {
  if (isTooDeep(args)) return [`They are nested more than ${MAX_JSON_DEPTH} deep`];
  const unkept = notKeptIn(args);
  if (unkept) return [unkept];
  if (isTooDeep(schema)) return [unusable(`it is nested more than ${MAX_JSON_DEPTH} deep`)];
  const input = { args, schemaText: JSON.stringify(schema) };
  const answer = await onSharedThread<{ unusable: string } | { faults: string[] }>("schema", input);
  if (!answer.ok) return [`Checking them ${oneLine(answer.problem, MAX_FAULT_LENGTH)}. Send shorter or simpler values`];
  if ("unusable" in answer.result) return [unusable(answer.result.unusable)];
  const faults = [...new Set(answer.result.faults)];
  const shown = faults.slice(0, MAX_FAULTS_SHOWN).map((fault) => oneLine(fault, MAX_FAULT_LENGTH));
  return faults.length > shown.length ? [...shown, "and more"] : shown;
}

/** What would not come out of the journal as it went in, so that policy, the reviewer and the service would differ. */
function notKeptIn(value: unknown): string | undefined {
  if (typeof value === "number") return Number.isFinite(value) ? undefined : "A number in them is too large";
  if (typeof value !== "object" || value === null) return undefined;
  if (Object.hasOwn(value, "__proto__")) return 'No argument may be named "__proto__"';
  return Object.values(value).map(notKeptIn).find(Boolean);
}

function unusable(why: string): string {
  return `The tool's own schema cannot be used (${oneLine(why, MAX_FAULT_LENGTH)}), so no call can be checked. Go on without this tool`;
}
