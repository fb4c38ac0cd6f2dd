import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, type JsonOption } from "../output";

interface RuleOptions extends JsonOption {
  holds?: boolean;
  rejected?: boolean;
  reason?: string;
}

export async function rule(runId: string, sentence: string | undefined, options: RuleOptions): Promise<number> {
  const { holds, rejected, reason, json } = options;
  if (sentence === undefined) {
    if (!holds && !rejected && reason === undefined) return list(runId, options);
    throw new BelayError("bad_input", `Give the sentence's number. "belay rule ${oneLine(runId)}" lists them.`);
  }
  if (holds === rejected) throw new BelayError("bad_input", "Give one of --holds and --rejected.");
  if (!reason?.trim()) throw new BelayError("bad_input", "Give a --reason. It is kept on the receipt.");

  return withConnection(async ({ api }) => {
    const decision = holds ? "holds" : "rejected";
    const wanted = /^\d{1,9}$/.test(sentence) ? Number(sentence) : sentence;
    const result = await api.rulings.rule.mutate({ runId, sentence: wanted, decision, reason });
    const why = result.failedByCode ? ": a ruling cannot overturn a failed check, set-up or enforced clause" : "";
    if (json) printJson(result);
    else print(`Sentence ${result.number} ${holds ? "holds" : "is rejected"}. The verdict is ${result.verdict}${why}.`);
    return EXIT.ok;
  });
}

function list(runId: string, { json }: JsonOption): Promise<number> {
  return withConnection(async ({ api }) => {
    const { items } = await api.rulings.list.query({ runId });
    const lines = items.flatMap(({ number, section, sentence, ruling }) => {
      const judge = ruling?.by.kind === "judge" ? `the ${ruling.by.scripted ? "scripted " : ""}judge ` : "";
      const said = ruling ? `${ruling.decision}, by ${judge}${ruling.by.name}: ${ruling.reason}` : "no ruling";
      return [`${number}. ${oneLine(sentence)} (${section})`, `   ${oneLine(said)}`];
    });
    if (json) printJson(items);
    else print(lines.join("\n") || "The contract has no sentence in acceptance or constraints.");
    return EXIT.ok;
  });
}
