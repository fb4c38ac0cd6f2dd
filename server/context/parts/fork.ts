import { boundText } from "@/server/base/bounded-text";
import type { RunState } from "@/server/run/state";
import type { Part } from "../part";

const EFFECT_BYTES = 1000;

export const FORK: Part = { name: "fork", title: "Fork", cut: "end", isDurable: true, text: forkSection };

/** What a fork's agent, and its subagents, must know of the runs before it. */
function forkSection({ fork, inheritedEffects }: RunState): string {
  if (!fork) return "";
  const files =
    fork.checkpoints.length > 0
      ? "The workspace holds that run's changes. They count as yours, and this contract's scope and rules apply to them."
      : "That run had changed no file by then.";
  const effects = inheritedEffects.map(
    ({ tool, args, state, undoneBy }) =>
      `- ${tool} ${boundText(JSON.stringify(args), EFFECT_BYTES)}: ${undoneBy ? "undone since" : state}`,
  );
  return [
    `# This run is a fork\n\nIt goes on from a checkpoint of ${fork.of}. ${files}`,
    ...(effects.length > 0
      ? [
          "These effects were sent by the runs before it. The same call gives the earlier result and is not sent again. Any other call of these tools waits for a person.",
          effects.join("\n"),
        ]
      : []),
  ].join("\n\n");
}
