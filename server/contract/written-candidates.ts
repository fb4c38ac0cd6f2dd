import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import { outsideAgentName, type Agent, type Candidate } from "./agent";
import { conflict, count, optional, text } from "./fields";
import { readModel } from "./names";
import { Refusal, scalar } from "./scalar";
import { normaliseAgent, writtenAgentSchema } from "./written-agent";

const NAME_CHARACTERS = 60;

const modelAlone = scalar((value) =>
  /^\d+$/.test(value)
    ? new Refusal(`list the candidates. For one model ${value} times, write "- { model: MODEL, copies: ${value} }".`)
    : readModel(value),
);

const agentWithName = writtenAgentSchema
  .safeExtend({
    name: optional(text, "What to call it. Default: its agent and its model."),
    copies: optional(count, "How many candidates like this one to run. Default: 1."),
  })
  .superRefine(({ remote }, context) => {
    if (remote) conflict(context, "remote", "Belay starts each candidate itself, so none can be remote. Remove it.");
  });

export const writtenCandidateSchema = z.union([modelAlone, agentWithName]);
type WrittenCandidate = z.output<typeof writtenCandidateSchema>;

function spelledOut(written: WrittenCandidate): z.output<typeof agentWithName> {
  return typeof written === "string" ? { model: written } : written;
}

/** Candidates that would share a name are numbered. */
export function normaliseCandidates(written: WrittenCandidate[]): Candidate[] {
  const all = written.map(spelledOut).flatMap((each) => {
    const agent: Agent = JSON.parse(JSON.stringify(normaliseAgent(each)));
    const made = [outsideAgentName(agent), agent.model].filter(Boolean).join(" with ") || "the default model";
    return Array.from({ length: each.copies ?? 1 }, () => ({
      name: oneLine(each.name || made, NAME_CHARACTERS),
      agent,
    }));
  });
  return all.map((candidate, index) => {
    const isShared = all.some(({ name }, other) => other !== index && name === candidate.name);
    return isShared ? { ...candidate, name: `${candidate.name} #${index + 1}` } : candidate;
  });
}
