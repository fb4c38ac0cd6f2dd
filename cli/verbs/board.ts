import { formatUsd } from "@/server/receipt/figures";
import { MAX_CARDS, MAX_READ, type Starter } from "@/server/run/board";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { paint, print, printJson, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";

export function board(
  workflow: string | undefined,
  { json, project, startedBy }: JsonOption & ProjectOption & { startedBy?: Starter },
): Promise<number> {
  return withConnection(async ({ api }) => {
    const read = await api.board.get.query({ project, workflow, startedBy, cards: json ? MAX_CARDS : undefined });
    if (json) printJson(read);
    for (const { title, count, cards } of json ? [] : read.columns) {
      print(paint("bold", `${title} (${count})`, process.stdout));
      const rows = cards.map((card) => [
        `  ${card.runId}`,
        card.since,
        formatUsd(card.usd),
        card.origin.words,
        `${workflow === undefined ? `${card.name}: ` : ""}${card.title}${card.waitsFor ? ` [waits for: ${card.waitsFor}]` : ""}`,
      ]);
      if (rows.length > 0) print(table(rows));
      if (count > cards.length) print(`  and ${count - cards.length} more`);
    }
    if (read.isPartial) tell(`Only the newest ${MAX_READ} runs of each kind were read. Name a project or a workflow.`);
    return EXIT.ok;
  });
}
