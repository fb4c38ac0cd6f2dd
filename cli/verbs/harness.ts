import { oneLine } from "@/server/base/visible";
import type { HarnessSheet } from "@/server/metrics/harness/sheet";
import { counted } from "@/server/receipt/figures";
import { whenCounted } from "../backlog";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";

export async function harness(
  contract: string | undefined,
  { json, project }: JsonOption & ProjectOption,
): Promise<number> {
  const sheet = await withConnection(({ api }) => whenCounted(() => api.harness.sheet.query({ project, contract })));
  if (json) printJson(sheet);
  else print(textOf(sheet));
  return EXIT.ok;
}

function textOf({ project, contract, contracts, runs, maturity, sections }: HarnessSheet): string {
  const { level, name, next } = maturity;
  const subject = contract === null ? `The project ${project.name}` : `The contract "${oneLine(contract)}"`;
  const rows = sections.flatMap(({ title, rows: own }) => [
    [""],
    [title.toUpperCase()],
    ...own.flatMap(({ label, configured, used }) =>
      [configured && ["configured", configured], used && ["used", used]]
        .filter((line) => Array.isArray(line))
        .map((line, index) => [index === 0 ? `  ${label}` : "", ...line]),
    ),
  ]);
  return [
    `${subject} is at level ${level} of 4: ${name}.`,
    `From ${counted(contracts.length, "contract")} and the latest ${counted(runs, "finished run")}.`,
    ...(next ? ["", `To reach level ${next.level}, ${next.name}:`, ...next.steps.map((step) => `  - ${step}`)] : []),
    table(rows),
  ].join("\n");
}
