import { BelayError } from "@/server/base/errors";
import { oneLine, visible } from "@/server/base/visible";
import { describeSizeOf, type Inspection } from "@/server/run/inspection";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";

const WHAT_CHARACTERS = 100;

interface Options extends JsonOption {
  turn?: number;
  part?: string;
  full?: boolean;
}

export async function context(runId: string, { turn, part, full, json }: Options): Promise<number> {
  const whole = (await withConnection(({ api }) => api.runs.context.query({ runId, turn }))) as Inspection;
  const parts = whole.parts.filter(({ name }) => part === undefined || name === part.toLowerCase());
  if (parts.length === 0) {
    const listing = `belay context ${runId}${turn === undefined ? "" : ` --turn ${turn}`}`;
    throw new BelayError(
      "bad_input",
      `That request has no part "${oneLine(part ?? "", 80)}". "${listing}" lists them.`,
    );
  }
  if (json) printJson({ ...whole, parts });
  else if (part !== undefined) print(visible(parts[0]!.text));
  else
    print(
      [...overview(whole), ...(full ? parts.map(({ name, text }) => `=== ${name} ===\n${visible(text)}`) : [])].join(
        "\n\n",
      ),
    );
  return EXIT.ok;
}

function overview(inspection: Inspection): string[] {
  const { turn, lastTurn, attempt, model, caveat, compactions, parts, leftOut, fidelity } = inspection;
  const figure = (tokens: number | null): string => (tokens?.toLocaleString("en") ?? "").padStart(7);
  const heading = [
    turn > 0 ? `Turn ${turn} of ${lastTurn}, attempt ${attempt}` : `Attempt ${attempt}`,
    ...(model ? [`${model.id}${model.scripted ? " (scripted)" : ""}`] : []),
  ].join(", ");
  const news = compactions.flatMap(({ text, warning }) => [`${text}.`, ...(warning ? [`Warning: ${warning}`] : [])]);
  const omissions = leftOut.map(({ tokens, what, why, file }) => [
    figure(tokens),
    oneLine(what, WHAT_CHARACTERS),
    file ? `${why} The agent has it in ${file}.` : why,
  ]);
  const omitted =
    omissions.length > 0 ? table([[" TOKENS", "LEFT OUT", "WHY"], ...omissions]) : "Nothing was left out.";
  return [
    [heading, describeSizeOf(inspection), caveat, ...news].map((line) => oneLine(line)).join("\n"),
    table([
      [" TOKENS", "PART", "WHAT"],
      ...parts.map(({ tokens, name, title }) => [figure(tokens), name, oneLine(title)]),
    ]),
    ...(fidelity === "brief" ? [] : [omitted]),
  ];
}
