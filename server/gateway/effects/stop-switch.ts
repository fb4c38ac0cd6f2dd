import { meetHolds } from "@/server/journal/holds";
import type { Gateway } from "../tool";

/** Halts the run if a stop switch covers it, and says so. Its call stays open, and is ruled on afresh after the release. */
export async function haltsAtStopSwitch({
  journal,
  recorder,
}: Pick<Gateway, "journal" | "recorder">): Promise<boolean> {
  for (const event of await meetHolds(journal.database, recorder.run, "stop")) recorder.record(event);
  return recorder.run.holds.some(({ hold }) => hold?.kind === "stop");
}
