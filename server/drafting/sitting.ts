import { oneLine } from "@/server/base/visible";
import { asData } from "@/server/context/untrusted";
import { parseCallOf } from "@/server/models/tool-table";
import type { ToolCall } from "@/server/run/values";
import { NoExhibit, type Exhibits } from "@/server/verify/judge/exhibits";
import { read } from "@/server/verify/judge/tools";
import { doubtsAbout } from "./doubts";
import { layOver } from "./draftable";
import { TOOLS, type Proposal } from "./tools";

/** Keeps the conversation within a model's window. */
const MAX_READ_CHARACTERS = 120_000;
const MAX_READS = 60;
export const MAX_PROPOSALS = 4;

interface Reply {
  output: string;
  isError: boolean;
}

/** Answers the calls of the model that drafts, and keeps its last valid proposal. */
export class Sitting {
  /** Its `contract` is the whole text, with the person's own fields. */
  draft: (Proposal & { doubts: string[] }) | undefined;
  /** What was wrong with the last proposal that was refused. */
  problems: string[] = [];
  /** Fields that it may not set, and tried to. */
  readonly overreach = new Set<string>();
  isOver = false;
  readonly #exhibits: Exhibits;
  readonly #contract: string;
  readonly #paths: string[];
  readonly #redact: (text: string) => string;
  #proposals = 0;
  #reads = 0;
  #readCharacters = 0;

  constructor(input: { exhibits: Exhibits; contract: string; paths: string[]; redact: (text: string) => string }) {
    this.#exhibits = input.exhibits;
    this.#contract = input.contract;
    this.#paths = input.paths;
    this.#redact = input.redact;
  }

  async answer(toolCall: ToolCall): Promise<Reply> {
    const call = parseCallOf(TOOLS, toolCall);
    if (typeof call === "string") return refusal(call);
    if (call.tool === "propose") return this.#consider(call.args);
    if (++this.#reads > MAX_READS || this.#readCharacters >= MAX_READ_CHARACTERS) {
      return refusal("You have read all that one draft allows. Propose it from what you have seen.");
    }
    try {
      const { text, page, pages } = await read(call, this.#exhibits, this.#redact);
      this.#readCharacters += text.length;
      const shown = text === "" ? "There is nothing to show." : asData(text, "the repository");
      return { output: pages > 1 ? `Page ${page} of ${pages}.\n${shown}` : shown, isError: false };
    } catch (error) {
      if (error instanceof NoExhibit) return refusal(error.message);
      throw error;
    }
  }

  /** A valid draft with doubts goes back once. After that, the doubts are the person's to weigh. */
  #consider(proposal: Proposal): Reply {
    if (this.isOver) return refusal("The draft is settled.");
    this.isOver = ++this.#proposals >= MAX_PROPOSALS;
    const laid = layOver(this.#contract, proposal.contract);
    if (!laid.ok) {
      this.problems = laid.problems;
      for (const field of laid.overreach) this.overreach.add(oneLine(field, 60));
      return refusal(`The draft is refused. Correct it, and propose it again.\n${laid.problems.join("\n")}`);
    }
    const doubts = doubtsAbout(laid.text, this.#paths);
    // What the person's own fields give rise to is not for the model to mend, or to see.
    const own = doubtsAbout(proposal.contract, this.#paths).filter((doubt) => doubts.includes(doubt));
    this.isOver ||= own.length === 0 || this.draft !== undefined;
    this.draft = { ...proposal, contract: laid.text, doubts };
    return this.isOver
      ? { output: "Accepted.", isError: false }
      : refusal(`The draft is valid, but doubtful. Propose it again, corrected or as it is.\n${own.join("\n")}`);
  }
}

function refusal(output: string): Reply {
  return { output, isError: true };
}
