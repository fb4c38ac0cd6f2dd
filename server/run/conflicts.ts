import { oneLine } from "@/server/base/visible";
import { isPending, type Approval, type RunState, type Verification } from "./state";

const NAME_CHARACTERS = 200;
/** In place of a call's id, on a question that Belay itself asks between two attempts. */
const CONFLICT_ID = "belay conflict ";

/** Two checks or tests that have passed only in turn, over three attempts in a row. */
export interface Conflict {
  id: string;
  clauses: [string, string];
  question: string;
}

/** The conflict that the last three attempts show, unless a person has been asked about it. */
export function newConflict({ verifications, approvals }: RunState): Conflict | undefined {
  const lastThree = verifications.slice(-3);
  const [first, second, third] = lastThree.map(standingsIn);
  // Results that swap on the same files are flaky, and say nothing about the requirements.
  if (!first || !second || !third || lastThree[1]?.tree === lastThree[2]?.tree) return undefined;
  if (lastThree[0]?.tree === lastThree[1]?.tree) return undefined;
  const swaps = (passes: boolean): string | undefined =>
    [...third.keys()].find(
      (name) => first.get(name) === passes && second.get(name) === !passes && third.get(name) === passes,
    );
  const [one, other] = [swaps(true), swaps(false)].toSorted();
  if (one === undefined || other === undefined) return undefined;

  const question = `The last three attempts passed ${one} only by breaking ${other}, or the other way round. They may contradict each other. What should the next attempt do?`;
  if (approvals.some(({ request }) => request.args.question === question)) return undefined;
  return { id: `${CONFLICT_ID}${verifications.length}`, clauses: [one, other], question };
}

/** Nothing happens while it is open, so it is the last approval. */
export function openConflict({ approvals }: RunState): Approval | undefined {
  const last = approvals.at(-1);
  return last && isPending(last) && last.request.callId.startsWith(CONFLICT_ID) ? last : undefined;
}

/** Whether each check and test passed. What did not run, or proved nothing, is absent. */
function standingsIn({ checks }: Verification): Map<string, boolean> {
  const standings = new Map<string, boolean>();
  const note = (name: string, status: string): void => {
    if (status === "failed" || status === "passed")
      standings.set(name, status === "passed" && standings.get(name) !== false);
  };
  for (const { name, status } of checks) note(`the check "${oneLine(name, NAME_CHARACTERS)}"`, status);
  // The next attempt reads the question, so it names no hidden test.
  for (const { cases = [] } of checks.filter(({ hidden }) => !hidden)) {
    for (const { name, status } of cases) note(`the test "${oneLine(name, NAME_CHARACTERS)}"`, status);
  }
  return standings;
}
