import { boundText } from "@/server/base/bounded-text";
import { oneLine } from "@/server/base/visible";
import { gistOf, writtenCalls } from "@/server/run/calls";
import type { CallResult } from "@/server/run/records";
import type { Turn } from "@/server/run/state";
import { messageText } from "./messages";

const SHORT_RESULT_BYTES = 500;
const CALLS_IN_DIGEST = 40;
const GIST_CHARACTERS = 120;
const NOTE_CHARACTERS = 500;

/** What a person said cannot be had again by repeating the call. */
function isFromPerson({ tool, status }: CallResult): boolean {
  return status === "denied" || (tool === "ask_human" && status === "ok");
}

export function shortened(result: CallResult): CallResult {
  if (isFromPerson(result)) return result;
  return { ...result, output: boundText(result.output, SHORT_RESULT_BYTES), images: undefined };
}

/** Stands for turns that are left out: their last calls, and all that people said. It quotes no tool's output. */
export function digestOf(turns: Turn[]): string {
  const calls = turns.flatMap(({ reply, results }) =>
    writtenCalls(reply).map(({ id, name, args }) => {
      const result = results.find(({ callId }) => callId === id);
      const gist = oneLine(gistOf(name, args), name === "remember" ? NOTE_CHARACTERS : GIST_CHARACTERS);
      const said = result && isFromPerson(result) ? result.output : undefined;
      return {
        line: `- ${oneLine(name, 80)} ${gist}: ${said ?? result?.status}`,
        stays: Boolean(said) || name === "remember",
      };
    }),
  );
  const lines = calls.filter(({ stays }, index) => stays || index >= calls.length - CALLS_IN_DIGEST);
  const unlisted = calls.length - lines.length;
  return [
    `# Your first ${turns.length} turns\n\nThey are left out, because the conversation grew too long. Their changes are in the workspace. Read again what you need, in small parts.`,
    [...(unlisted > 0 ? [`- ${unlisted} earlier calls`] : []), ...lines.map(({ line }) => line)].join("\n"),
    ...turns.flatMap(({ heard = [] }) => heard.map(messageText)),
  ].join("\n\n");
}
