import { oneLine } from "@/server/base/visible";
import type { Clause, Hold } from "@/server/contract/contract";
import { loadContract } from "../contract-file";
import { EXIT } from "../exit";
import { paint, print, printJson, type JsonOption, type Style } from "../output";

const STYLES: Record<Hold, Style> = { enforced: "green", judged: "yellow", advisory: "dim" };

export async function check(file: string, { json }: JsonOption): Promise<number> {
  const { report } = await loadContract(file);
  if (json) printJson(report);
  else if (report.valid) print([`${file} is valid.`, ...report.clauses.flatMap(clauseLines)].join("\n"));
  return report.valid ? EXIT.ok : EXIT.badInput;
}

function clauseLines({ section, hold, text, how }: Clause, index: number, clauses: Clause[]): string[] {
  const styled = (style: Style, words: string): string => paint(style, words, process.stdout);
  const heading = clauses[index - 1]?.section === section ? [] : [`\n${styled("bold", section)}`];
  return [
    ...heading,
    `  ${styled(STYLES[hold], hold.padEnd(8))}  ${oneLine(text.trim().replaceAll("\n", " ⏎ "))}`,
    styled("dim", `            ${oneLine(how)}`),
  ];
}
