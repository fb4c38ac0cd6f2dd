import { messageOf } from "@/server/base/errors";
import { readEvents, readRun } from "@/server/journal/read";
import { textOf } from "@/server/run/calls";
import { EFFECTS } from "./workload";

/** Every way in which the runs differ from what Belay promises. The first run was not disturbed. */
export async function audit(rig) {
  const faults = {
    "lost runs": [],
    "repeated effects": [],
    "lost effects": [],
    "broken hash chains": [],
    "journalled turns requested again": [],
    "turns resumed with another context": [],
    "result trees that differ": [],
  };
  const interruptions = [];
  let requestsByWoken = 0;
  let undisturbedTree;

  for (const [job, id] of rig.runIds.entries()) {
    const [row] = await rig.sql('SELECT id, status, head_seq AS "headSeq" FROM runs WHERE id = $1', id);
    if (!row) {
      faults["lost runs"].push(`${id} is gone`);
      continue;
    }
    const run = await readRun(rig.journal, row).catch(
      (error) => void faults["broken hash chains"].push(messageOf(error)),
    );
    if (!run) continue;
    for (let page, seq = 0; (page = await readEvents(rig.journal, id, { seq })).length > 0; seq += page.length) {
      interruptions.push(...page.filter(({ type }) => type === "run.interrupted").map(({ message }) => message));
    }

    const { verdict, tree, stop } = run.finished ?? {};
    if (job === 0) undisturbedTree = tree;
    if (verdict !== "verified") faults["lost runs"].push(`${id} is ${verdict ?? row.status}. ${stop?.detail ?? ""}`);
    else if (tree !== undisturbedTree) faults["result trees that differ"].push(`${id} has ${tree}`);

    for (const ref of EFFECTS.map((kind) => `${job}-${kind}`)) {
      const times = rig.billing.invoicesFor(ref).length;
      if (times > 1) faults["repeated effects"].push(`${ref} took place ${times} times`);
      if (times === 0 && verdict === "verified") faults["lost effects"].push(`${ref} never took place`);
    }

    // A reply names its request. Once it is in the journal, no later request may be for the same turn.
    const ofJob = rig.requests.filter((request) => request.job === job);
    for (const [index, { reply }] of run.turns.entries()) {
      const kept = rig.requests[Number(/request (\d+)/.exec(textOf(reply))[1])];
      const asked = ofJob.filter(({ turn }) => turn === index + 1);
      const later = asked.filter(({ serial }) => serial > kept.serial);
      const where = `${id}, turn ${index + 1}`;
      // A worker that froze in the act of sending a request still sends it when it wakes.
      requestsByWoken += later.filter(({ byWoken }) => byWoken).length;
      if (later.some(({ byWoken }) => !byWoken)) faults["journalled turns requested again"].push(where);
      if (asked.some(({ context }) => context !== kept.context))
        faults["turns resumed with another context"].push(where);
    }
  }
  return { faults, interruptions, requestsByWoken };
}
