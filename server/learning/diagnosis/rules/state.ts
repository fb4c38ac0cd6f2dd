import type { TracedCall } from "../trace";
import { cite, nameOf, subjectsOf, type Rule } from "./finding";

/** One or two looks back after a compaction are in order. */
const REDONE_TO_TELL = 3;
const OUT_OF_ROOM = ["turns", "minutes", "usd", "repeating"];

export const overflow: Rule = ({ run, stoppedBy }) => {
  if (stoppedBy?.type !== "model.failed" || stoppedBy.failure.kind !== "too_long") return undefined;
  const citations = [cite(stoppedBy, stoppedBy.failure.message)];
  if (run.turn === 0) {
    const summary = "The contract and the tools do not fit the model's window, so the agent never saw them.";
    return { cause: "missing_context", signature: "the brief does not fit the window", summary, citations };
  }
  const summary = "The conversation outgrew the model's window, and no compaction could make it fit.";
  return { cause: "lost_state", signature: "outgrows the context window", summary, citations };
};

/** The run ran out while the agent did again, on the same files and with the same result, what it had been made to forget. */
export const redoneWork: Rule = ({ run, calls, drops }) => {
  if (!OUT_OF_ROOM.includes(run.finished?.stop?.reason ?? "")) return undefined;
  const latest = new Map<string, TracedCall>();
  const redone = calls.flatMap((call) => {
    const earlier = latest.get(call.identity);
    latest.set(call.identity, call);
    if (earlier?.tree !== call.tree || earlier.attempt !== call.attempt || earlier.output !== call.output) return [];
    const drop = drops.find(({ seq, upToTurn }) => earlier.seq < seq && seq < call.seq && earlier.turn <= upToTurn);
    return drop ? [{ call, earlier, drop }] : [];
  });
  const [first] = redone;
  if (!first || redone.length < REDONE_TO_TELL) return undefined;
  return {
    cause: "lost_state",
    signature: "does again what a compaction dropped",
    summary: `After compactions, the agent made ${redone.length} calls again whose results it had had, until the run ended.`,
    citations: [
      cite(first.earlier, `${nameOf(first.earlier)} gave its result.`),
      cite(first.drop, "A compaction left that turn out."),
      ...redone.map(({ call }) => cite(call, `${nameOf(call)} was made again, with the same result.`)),
    ],
    subjects: redone.flatMap(({ call }) => subjectsOf(call)),
  };
};

/** The agent was told that the call's changes were undone, and changed nothing afterwards. */
export const undoneWork: Rule = ({ run, calls }) => {
  const lost = calls.findLast(({ status }) => status === "interrupted");
  if (lost?.tree !== run.tree || !run.verifications.some(({ attempt }) => attempt >= lost.attempt)) return undefined;
  if (calls.some(({ seq, identity }) => seq > lost.seq && identity === lost.identity)) return undefined;
  return {
    cause: "lost_state",
    signature: "does not redo an interrupted call",
    summary: `${nameOf(lost)} was interrupted and undone, and the agent finished without making it again.`,
    citations: [cite(lost, "The call was interrupted, and its changes were undone.")],
    subjects: subjectsOf(lost),
  };
};
