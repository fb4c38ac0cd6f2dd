import { namesIn, PLACEHOLDER } from "@/server/contract/templates";
import type { Effect as EffectRow, Run } from "@/server/database/generated/client";
import { valueAt } from "@/server/gateway/outside/template";
import { effectIn } from "@/server/journal/effects";
import type { Journal } from "@/server/journal/journal";
import { readEvents } from "@/server/journal/read";
import { historyOf, type EffectStep } from "@/server/run/effect-history";
import { FOR_A_PERSON, needsPerson, standingOf, type Effect, type Standing } from "@/server/run/effects";
import type { JournalEvent } from "@/server/run/events";
import { foldAll } from "@/server/run/fold";
import type { RunSummary } from "@/server/run/summary";

export interface EffectListItem extends Pick<Effect, "id" | "tool" | "args" | "state" | "sends"> {
  runId: string;
  runName: string;
  standing: Standing;
  needsPerson: boolean;
  detail: string | null;
  sentAt: string | null;
  approvedBy: string | null;
  settledBy: string | null;
}

export interface EffectView extends EffectListItem {
  /** The Idempotency-Key that it was sent with. */
  key: string;
  /** Such as `POST https://billing.example/invoices`. */
  action: string | null;
  result: unknown;
  /** Where Belay looks for it. A secret in one stays a placeholder. */
  lookUps: string[];
  undo: { tool: string; needsResult: boolean } | null;
  /** `waits`: the run goes on only once this is settled. */
  run: "waits" | "goes_on" | "finished";
  history: EffectStep[];
}

export function effectListItem(row: EffectRow & { run: Run }): EffectListItem {
  const effect = effectIn(row);
  const { id, tool, args, state, sends, detail = null, sentAt = null } = effect;
  return {
    id,
    runId: row.runId,
    runName: (JSON.parse(row.run.summary) as RunSummary).name,
    tool,
    args,
    state,
    standing: standingOf(effect),
    needsPerson: needsPerson(effect),
    detail,
    sends,
    sentAt,
    approvedBy: effect.approvedBy?.name ?? null,
    settledBy: effect.settledBy?.name ?? null,
  };
}

export async function unknownEffectsOf({ database }: Journal, run: Run): Promise<EffectListItem[]> {
  const where = { runId: run.id, state: { in: FOR_A_PERSON } };
  const rows = await database.prisma.effect.findMany({ where, orderBy: { number: "asc" } });
  return rows.map((row) => effectListItem({ ...row, run }));
}

async function allEvents(journal: Journal, runId: string): Promise<JournalEvent[]> {
  const events: JournalEvent[] = [];
  for (let page: JournalEvent[] | undefined; page?.length !== 0; events.push(...page)) {
    page = await readEvents(journal, runId, events.at(-1) ?? { seq: 0 });
  }
  return events;
}

export async function effectView(journal: Journal, row: EffectRow & { run: Run }): Promise<EffectView> {
  const events = await allEvents(journal, row.runId);
  const run = foldAll(events);
  const senderId = run.effects.find(({ id }) => id === row.id)?.senderId;
  const earlier = senderId === undefined ? [] : await allEvents(journal, senderId);
  const item = effectListItem(row);
  const tool = run.tools.find(({ name }) => name === item.tool);
  const { reconcile, confirm, undo } = tool?.behaviour ?? {};
  const waits = item.state === "unknown" && run.openCalls[0]?.effectId === row.id;
  return {
    ...item,
    key: row.id,
    action: tool?.action ?? null,
    result: effectIn(row).result ?? null,
    lookUps: [reconcile?.url, confirm?.url].flatMap((url) => (url === undefined ? [] : shownUrl(url, effectIn(row)))),
    undo: undo ? { tool: undo.tool, needsResult: JSON.stringify(undo.args).includes("${result") } : null,
    run: run.finished ? "finished" : waits ? "waits" : "goes_on",
    history: historyOf([...earlier, ...events], row.id),
  };
}

/** None when it names a value that the effect lacks, such as a result that never came. */
function shownUrl(template: string, { id: key, args, result }: Effect): string[] {
  const textOf = (name: string): string | undefined => {
    if (name.startsWith("secrets.")) return `\${${name}}`;
    const found = valueAt(name, { key, args, result });
    const isText = found.ok && typeof found.value !== "object";
    return isText ? encodeURIComponent(String(found.value).replace(/\p{Cs}/gu, "\ufffd")) : undefined;
  };
  if (namesIn(template).some((name) => textOf(name) === undefined)) return [];
  return [template.replace(PLACEHOLDER, (_, name: string) => textOf(name) ?? "")];
}
