import { checkParameters, describeType, type Parameters, type ParameterValues } from "@/server/contract/parameters";
import { Refusal } from "@/server/contract/scalar";

/** Each try parses the rest of the text. */
const MAX_TRIES = 200;

/** The outputs in an agent's last words. Every kind of agent has those, whatever tools it has. */
export function outputsIn(summary: string, declared: Parameters): ParameterValues | Refusal {
  if (Object.keys(declared).length === 0) return {};
  const given = lastObjectIn(summary);
  const checked = checkParameters(declared, given ?? {});
  if (checked.ok) return checked.values;
  const problems = given
    ? checked.problems.map(({ message }) => message.replace(/^(The|There is no) parameter/, "$1 output")).join(" ")
    : "The summary holds no JSON object.";
  return new Refusal(
    `${problems} Finish again, and end the summary with one JSON object of: ${outputList(declared).join("; ")}.`,
  );
}

export function outputList(declared: Parameters): string[] {
  return Object.entries(declared).map(([name, output]) => {
    const need = output.required ? "" : ", optional";
    return `"${name}" (${describeType(output)}${need})${output.description ? `: ${output.description}` : ""}`;
  });
}

function lastObjectIn(text: string): Record<string, unknown> | undefined {
  const end = text.lastIndexOf("}");
  const starts = [...text.slice(0, Math.max(0, end)).matchAll(/\{(?=\s*("|$))/g)].map(({ index }) => index);
  for (const start of starts.slice(-MAX_TRIES)) {
    try {
      return JSON.parse(text.slice(start, end + 1)) as Record<string, unknown>;
    } catch {
      continue;
    }
  }
  return undefined;
}
