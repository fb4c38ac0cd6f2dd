import { oneLine, visible } from "@/server/base/visible";
import { checkRows, figureRows, testRows, type Comparison, type Row, type Side } from "@/server/receipt/comparison";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";

const CELL_CHARACTERS = 60;
const EFFECT_CHARACTERS = 200;

export function compare(a: string, b: string, { json }: JsonOption): Promise<number> {
  return withConnection(async ({ api }) => {
    const comparison = (await api.runs.compare.query({ a, b })) as Comparison;
    if (json) printJson(comparison);
    else print(comparisonText(comparison));
    return EXIT.ok;
  });
}

function comparisonText(comparison: Comparison): string {
  const { a, b, contractDiff, resultDiff } = comparison;
  const standing = ({ verdict, status, stop }: Side): string =>
    `${verdict ?? status}${stop ? ` (${stop.reason})` : ""}`;
  const under = (title: string, rows: Row[]): string[][] => (rows.length > 0 ? [[""], [title], ...rows] : []);
  const rows = [
    ["", a.runId, b.runId],
    ["Verdict", standing(a), standing(b)],
    ...figureRows(comparison),
    ...under("CHECKS", checkRows(comparison)),
    ...under("TESTS THAT DIFFER", testRows(comparison)),
  ];
  const result = "problem" in resultDiff ? resultDiff.problem : resultDiff.patch || "The same files.";
  return [
    table(rows.map((row) => row.map((cell) => oneLine(cell, CELL_CHARACTERS)))),
    ...[a, b].flatMap(effectsText),
    `CONTRACT\n${visible(contractDiff).trimEnd() || "The same text."}`,
    `RESULT, from ${a.runId} to ${b.runId}\n${visible(result).trimEnd()}`,
  ].join("\n\n");
}

function effectsText({ runId, effects }: Side): string[] {
  const lines = effects.map(({ tool, args, state, inherited }) => {
    const call = oneLine(`${tool} ${JSON.stringify(args)}`, EFFECT_CHARACTERS);
    return `${call}: ${state}${inherited ? ", inherited" : ""}`;
  });
  return lines.length > 0 ? [`EFFECTS of ${runId}\n${lines.join("\n")}`] : [];
}
