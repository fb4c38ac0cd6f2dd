import { isProviderFault } from "@/server/models/failures";
import { JUDGE_FAILED } from "@/server/verify/judge/judge";
import { eventsOf, type Trace } from "../trace";
import { cite, type Finding, type Rule } from "./finding";

/** Whatever the agent did before, a run that was cut short from outside says nothing of how it would have ended. */
export const infrastructure: Rule = (trace) => {
  const { run, stoppedBy } = trace;
  const stop = run.finished?.stop;
  const fault = (signature: string, summary: string): Finding => ({
    cause: "infrastructure",
    signature,
    summary,
    citations: [cite(stoppedBy ?? run.finished!, stop?.detail ?? summary)],
  });
  switch (stop?.reason) {
    case "cancelled":
      return fault("cancelled", "The run was cancelled before it could end by itself.");
    case "setup_failed":
      return fault("set-up fails on the base", "The workspace could not be set up for the agent.");
    case "agent_missing":
      return fault("the agent's program is missing", "The agent's program could not be started.");
    case "agent_login":
      return fault("the agent is not signed in", "The agent's program had no login.");
    case "model_error": {
      const kind = providerFault(trace);
      return kind ? fault(`the provider fails: ${kind}`, `The model's provider gave no reply (${kind}).`) : undefined;
    }
    default:
      return unservedAgent(trace) ?? unheardJudge(trace);
  }
};

/** A model that says nothing or never stops, a script that runs out and a context that will not fit are the agent's own failures. */
function providerFault({ run, stoppedBy }: Trace): string | undefined {
  if (run.model?.scripted) return undefined;
  if (stoppedBy?.type === "model.failed") {
    return isProviderFault(stoppedBy.failure) ? stoppedBy.failure.kind.replace("_", " ") : undefined;
  }
  return stoppedBy?.type === "agent.failed" ? "through the proxy" : undefined;
}

function unservedAgent({ run, unserved }: Trace): Finding | undefined {
  if (!unserved || run.finished?.verdict === "verified") return undefined;
  const kind = unserved.failure.kind.replace("_", " ");
  return {
    cause: "infrastructure",
    signature: `the provider fails: ${kind}`,
    summary: `The model's provider gave no reply (${kind}), and the agent got none after that.`,
    citations: [cite(unserved, unserved.failure.message)],
  };
}

function unheardJudge(trace: Trace): Finding | undefined {
  if (trace.run.outcomes.at(-1)?.verdict !== "unverified" || trace.run.review) return undefined;
  const last = eventsOf(trace, "sentence.ruled").findLast(({ ruling }) => ruling.reason.includes(JUDGE_FAILED));
  return (
    last && {
      cause: "infrastructure",
      signature: "the judge's provider fails",
      summary: "The judge's model gave no reply, so a sentence has no ruling.",
      citations: [cite(last, last.ruling.reason)],
    }
  );
}
