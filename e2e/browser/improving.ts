import { reportCases, reportModels } from "../support/improving";
import { expect } from "./fixtures";

/** Runs a loop of one round to its end, with one proposal for each of `ideas`. */
export async function finishedLoop({ api, belay }, ideas, project?) {
  for (const each of reportCases({ heldIn: 1 })) await api.mutate("cases.save", { project, suite: "reports", ...each });
  const terms = { model: belay.model(reportModels(ideas)), rounds: 1, proposals: ideas.length, trials: 1 };
  const { id } = await api.mutate("improvements.start", { project, suite: "reports", ...terms });
  const read = () => api.query("improvements.get", { id });
  await expect.poll(read, { timeout: 240_000 }).toMatchObject({ status: "finished" });
  return { id, proposals: (await read()).rounds[0].proposals };
}
