import { oneLine } from "@/server/base/visible";
import type { Clause, Hold } from "@/server/contract/contract";
import { reportOn, type ContractReport } from "@/server/contract/report";
import { readSettings } from "@/server/machine/settings";
import { pricedReportOn } from "@/server/models/price-report";
import { localServer, withConnection } from "../connect";
import { loadContract } from "../contract-file";
import { EXIT } from "../exit";
import { paint, print, printJson, type JsonOption, type Style } from "../output";
import type { ProjectOption } from "../project-option";

const STYLES: Record<Hold, Style> = { enforced: "green", judged: "yellow", advisory: "dim" };

export async function check(file: string, { json, project }: JsonOption & ProjectOption): Promise<number> {
  const { report } = await loadContract(file, (text) => reportWithPrices(text, project));
  if (json) printJson(report);
  else if (report.valid) print([`${file} is valid.`, ...report.clauses.flatMap(clauseLines)].join("\n"));
  return report.valid ? EXIT.ok : EXIT.badInput;
}

/** A server knows its own prices and the project's caps. With none running, a check opens no database unless it names a project. */
async function reportWithPrices(contract: string, project: string | undefined): Promise<ContractReport> {
  const report = reportOn(contract);
  if (!report.valid) return report;
  const settings = readSettings();
  const asks = project !== undefined || settings.env.BELAY_URL?.trim() || (await localServer(settings));
  if (!asks) return pricedReportOn(contract, settings, false);
  return withConnection(({ api }) => api.contracts.check.mutate({ contract, project }));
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
