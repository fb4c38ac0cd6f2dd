import { oneLine } from "@/server/base/visible";
import { gistOf } from "@/server/run/calls";
import type { RunState } from "@/server/run/state";

const GIST_CHARACTERS = 200;

/** The calls of an ACP agent that a rule would have held or refused, had the agent asked. */
export function unaskedRisks({ own }: RunState): string[] {
  return own.unasked.map(
    ({ call: { name, args }, rule }) =>
      `The agent reported a call that it never asked about, so "${rule}" did not hold it: ${name} ${oneLine(gistOf(name, args), GIST_CHARACTERS)}`,
  );
}
