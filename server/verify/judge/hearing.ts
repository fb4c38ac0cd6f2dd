import { randomBytes } from "node:crypto";
import type { ParameterValues } from "@/server/contract/parameters";
import type { Ruling } from "@/server/run/evidence";
import type { ToolCall } from "@/server/run/values";
import { faultOf } from "./citations";
import { NoExhibit, type Exhibits } from "./exhibits";
import { openingMessage, untrusted } from "./prompt";
import type { Sentence } from "./sentences";
import { parseCall, read, type Proposal } from "./tools";

/** What the tools may show in one hearing, which keeps the conversation within a model's window. */
export const MAX_READ_CHARACTERS = 300_000;
const MAX_READS = 200;

export type Finding = Omit<Ruling, "by">;

interface Answer {
  output: string;
  isError: boolean;
}

/** Answers a judge's calls, and passes on one finding for each sentence. */
export class Hearing {
  readonly #exhibits: Exhibits;
  readonly #open: Map<number, Sentence>;
  readonly #onFinding: (finding: Finding) => void;
  /** Why the last ruling on a sentence was refused. */
  readonly #refusals = new Map<number, string>();
  readonly #id = randomBytes(8).toString("hex");
  #reads = 0;
  #readCharacters = 0;

  constructor(exhibits: Exhibits, sentences: Sentence[], onFinding: (finding: Finding) => void) {
    this.#exhibits = exhibits;
    this.#open = new Map(sentences.map((sentence) => [sentence.number, sentence]));
    this.#onFinding = onFinding;
  }

  /** The numbers of the sentences that have no ruling yet. */
  get open(): number[] {
    return [...this.#open.keys()];
  }

  opening(objective: string, parameters?: ParameterValues): Promise<string> {
    const subject = { objective, parameters };
    return openingMessage(subject, [...this.#open.values()], this.#exhibits, this.#id);
  }

  async answer(toolCall: ToolCall): Promise<Answer> {
    const call = parseCall(toolCall);
    if (typeof call === "string") return refusal(call);
    if (call.tool === "rule") return this.#rule(call.args);
    if (++this.#reads > MAX_READS || this.#readCharacters >= MAX_READ_CHARACTERS) {
      return refusal("You have read all that one hearing allows. Rule on what you have seen.");
    }
    try {
      const { text, page, pages } = await read(call, this.#exhibits);
      this.#readCharacters += text.length;
      const shown = text === "" ? "There is nothing to show." : untrusted(this.#id, text);
      return { output: pages > 1 ? `Page ${page} of ${pages}.\n${shown}` : shown, isError: false };
    } catch (error) {
      if (error instanceof NoExhibit) return refusal(error.message);
      throw error;
    }
  }

  /** Leaves every open sentence undecided. */
  close(cause: string): void {
    for (const { number, section, sentence } of this.#open.values()) {
      const reason = [cause, this.#refusals.get(number)].filter(Boolean).join(" ");
      this.#onFinding({ section, sentence, decision: "undecided", reason, citations: [] });
    }
    this.#open.clear();
  }

  async #rule({ sentence: number, decision, reason, citations = [] }: Proposal): Promise<Answer> {
    const open = this.#open.get(number);
    if (!open) return refusal(`Sentence ${number} is not open. ${this.#stillOpen()}`);
    const fitting = open.section === "approval_required" ? ["triggered", "not_triggered"] : ["holds", "rejected"];
    if (decision !== "undecided" && !fitting.includes(decision)) {
      return refusal(`Sentence ${number} is of ${open.section}, so rule ${fitting.join(", ")} or undecided.`);
    }
    const faults = citations.length === 0 && decision !== "undecided" ? ["It cites nothing."] : [];
    for (const [index, citation] of citations.entries()) {
      const fault = await faultOf(citation, this.#exhibits);
      if (fault) faults.push(`Citation ${index + 1}: ${fault}`);
    }
    if (faults.length > 0) {
      this.#refusals.set(number, `Its last ruling, "${decision}", was refused because its evidence was not confirmed.`);
      return refusal(`The ruling is refused, and you may rule again.\n${faults.join("\n")}`);
    }
    this.#open.delete(number);
    this.#onFinding({ section: open.section, sentence: open.sentence, decision, reason, citations });
    return { output: `Recorded. ${this.#stillOpen()}`, isError: false };
  }

  #stillOpen(): string {
    return `Still open: ${this.open.join(", ") || "none"}.`;
  }
}

function refusal(output: string): Answer {
  return { output, isError: true };
}
