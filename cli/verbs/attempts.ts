import { describeProgress } from "@/server/run/progress";
import { withConnection } from "../connect";
import type { JsonOption } from "../output";
import { show } from "./lists";

export async function attempts(runId: string, { json }: JsonOption): Promise<number> {
  const { items } = await withConnection(({ api }) => api.runs.attempts.query({ runId }));
  return show(items, json, "No attempt has started yet.", ["ATTEMPT", "VERDICT", "RANK", "PROGRESS"], (item) => [
    String(item.attempt),
    item.verdict ?? "not verified",
    item.best ? "best" : item.progress && !item.improved ? "no better" : "",
    item.progress ? describeProgress(item.progress) : "",
  ]);
}
