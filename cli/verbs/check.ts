import { dirname, resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Clause, Hold } from "@/server/contract/contract";
import { reportOn, type ContractReport } from "@/server/contract/report";
import type { WorkflowReport } from "@/server/engine/workflow/report";
import { readSettings } from "@/server/machine/settings";
import { pricedReportOn } from "@/server/models/price-report";
import { ranWhole } from "@/server/run/tryout";
import { isWorkflow } from "@/server/workflow/parse";
import { localServer, withConnection } from "../connect";
import { loadContract } from "../contract-file";
import { EXIT } from "../exit";
import { givenParameters, type ParameterOptions } from "../given-parameters";
import { paint, print, printJson, tell, type JsonOption, type Style } from "../output";
import type { ProjectOption } from "../project-option";
import { shutdownSignal, unlessStopped } from "../shutdown";

const STYLES: Record<Hold, Style> = { enforced: "green", judged: "yellow", advisory: "dim" };

export async function check(
  file: string,
  options: JsonOption & ProjectOption & ParameterOptions & { try?: boolean },
): Promise<number> {
  const { json, project } = options;
  const { text, report } = await loadContract(file, (contract) => reportWithPrices(contract, file, project));
  if (report.valid && options.try && isWorkflow(text)) {
    throw new BelayError("bad_input", "--try takes one contract. Give it the file of each stage in turn.");
  }
  if (!json && report.valid) print([`${file} is valid.`, ...reportLines(report)].join("\n"));
  if (!report.valid || !options.try) {
    if (json) printJson(report);
    return report.valid ? EXIT.ok : EXIT.badInput;
  }

  const { tryOnBase, tryoutText } = await import("../tryout");
  const stop = shutdownSignal();
  if (!json) tell("\nTrying set-up and the checks…");
  const input = {
    contract: text,
    directory: dirname(resolve(file)),
    project,
    parameters: await givenParameters(options),
  };
  const tried = await unlessStopped(stop, () => withConnection((connection) => tryOnBase(connection, input, stop)));
  if (!tried) return EXIT.interrupted;
  if (json) printJson({ ...report, tried });
  else print(`\n${tryoutText(tried)}`);
  return ranWhole(tried) ? EXIT.ok : EXIT.notVerified;
}

/** A server knows its own prices and the project's caps. With none running, a check opens no database unless it names a project. */
async function reportWithPrices(contract: string, file: string, project: string | undefined): Promise<ContractReport> {
  const report = isWorkflow(contract) ? undefined : reportOn(contract);
  if (report?.valid === false) return report;
  const settings = readSettings();
  const asks = project !== undefined || settings.env.BELAY_URL?.trim() || (await localServer(settings));
  if (!report) {
    const { reportOnWorkflow } = await import("../workflow-file");
    return reportOnWorkflow(contract, dirname(resolve(file)), asks ? { project } : undefined);
  }
  if (!asks) return pricedReportOn(contract, settings, false, { kind: "operator" });
  return withConnection(({ api }) => api.contracts.check.mutate({ contract, project }));
}

function reportLines({ clauses, stages = [] }: ContractReport & Partial<Pick<WorkflowReport, "stages">>): string[] {
  const ofStages = stages.flatMap((stage) => [
    `\n${paint("bold", `── the stage ${stage.name}`, process.stdout)}`,
    ...stage.clauses.flatMap(clauseLines),
  ]);
  return [...clauses.flatMap(clauseLines), ...ofStages];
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
