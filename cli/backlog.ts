import type { Backlog } from "@/server/metrics/intake";
import { describeBacklog } from "@/server/receipt/metric-figures";
import { tell } from "./output";

/** Asks again for as long as that gets more runs counted, as after an upgrade, and then says what is still missing. */
export async function whenCounted<Answer extends { backlog: Backlog }>(ask: () => Promise<Answer>): Promise<Answer> {
  let answer = await ask();
  if (answer.backlog.waiting > 0) tell("Counting earlier runs...");
  for (let before = Infinity; answer.backlog.waiting > 0 && answer.backlog.waiting < before; answer = await ask()) {
    before = answer.backlog.waiting;
  }
  const missing = describeBacklog(answer.backlog);
  if (missing) tell(missing);
  return answer;
}
