import type { Message } from "@/server/models/model";
import { draftingPrompt } from "./prompt";
import type { NoReply, Purse } from "./purse";
import { MAX_PROPOSALS, type Sitting } from "./sitting";
import { DRAFTING_TOOLS } from "./tools";

const MAX_TURNS = 20;
/** Replies in a row that may call nothing. */
const MAX_IDLE_REPLIES = 2;
const SHOWN_PROBLEMS = 3;

/** Lets the model read and propose. It resolves with why there is no draft, which matters only if there is none. */
export async function converse(sitting: Sitting, purse: Purse, opening: string, signal: AbortSignal): Promise<NoReply> {
  const system = draftingPrompt();
  const messages: Message[] = [{ role: "user", text: opening }];
  const failed = (cause: string): NoReply => ({ cause: `${cause} Try again, or name another model.`, isSetup: true });
  for (let turn = 1, idle = 0; turn <= MAX_TURNS; turn++) {
    const reply = await purse.ask({ turn, system, messages: [...messages], tools: DRAFTING_TOOLS }, signal);
    if ("cause" in reply) return reply;
    const { parts, ending } = reply;
    if (ending === "refused") return failed("The model refused to answer.");

    const results = [];
    for (const call of parts.filter((part) => part.type === "call")) {
      signal.throwIfAborted();
      results.push({ callId: call.id, name: call.name, ...(await sitting.answer(call)) });
    }
    if (sitting.isOver) {
      const problems = sitting.problems.slice(0, SHOWN_PROBLEMS).join("\n");
      return failed(`None of the model's ${MAX_PROPOSALS} proposals was valid. The last:\n${problems}\n`);
    }
    idle = results.length > 0 ? 0 : idle + 1;
    if (idle > MAX_IDLE_REPLIES) return failed("The model called no tool.");
    if (parts.some(({ type }) => type !== "reasoning")) messages.push({ role: "assistant", parts });
    if (results.length > 0) messages.push({ role: "tool", results });
    const left = MAX_TURNS - turn;
    if (idle > 0 || left <= MAX_PROPOSALS) {
      messages.push({
        role: "user",
        text: `Only a call of \`propose\` counts, for questions too. Replies left: ${left}.`,
      });
    }
  }
  return failed(`The model gave no valid proposal in ${MAX_TURNS} turns.`);
}
