import { ladderOf } from "@/server/contract/ladder";
import { eventsOf } from "../trace";
import { cite, quoted, type Rule } from "./finding";

/** An answer does not change the contract, so the conflict stands whether or not one came. */
export const contradiction: Rule = (trace) => {
  const asked = eventsOf(trace, "approval.requested").findLast(({ recovery }) => recovery?.class === "contradiction");
  return (
    asked && {
      cause: "unclear_contract",
      signature: "requirements contradict each other",
      summary: "Requirements of the contract were reported to conflict, and the run did not get past that.",
      citations: [cite(asked, `A person was asked: ${quoted(String(asked.request.args.question ?? ""))}`)],
    }
  );
};

export const openQuestion: Rule = ({ calls }) => {
  const asked = calls.findLast(({ tool }) => tool === "ask_human");
  if (asked?.status !== "denied") return undefined;
  return {
    cause: "unclear_contract",
    signature: "has to ask, and gets no answer",
    summary: `The agent had to ask ${quoted(String(asked.args.question ?? ""))}, and went on with no answer.`,
    citations: [cite(asked, "The question got no answer.")],
  };
};

export const noAcceptance: Rule = ({ run, events }) => {
  const { contract } = run;
  if (run.workflow || run.rollback || ladderOf(contract).length + contract.acceptance.sentences.length > 0)
    return undefined;
  return {
    cause: "unclear_contract",
    signature: "the contract does not say what proves the work",
    summary: "The contract has no acceptance item, so the agent could not know what would be accepted.",
    citations: [cite(events[0]!, "The contract has no check and no sentence under acceptance.")],
  };
};
