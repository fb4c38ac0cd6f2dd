import { curate } from "@/server/harness/curate";
import { bulletLine } from "@/server/harness/playbook";
import { input } from "../../probes";
import { inside, many, page, quick, refused, row, slow, x } from "../../row";
import { finishedRun } from "../../seeds";

const reflected = (add) =>
  slow(async (n) => {
    const { reflectOn } = await import("@/server/learning/playbook/reflector");
    const scripted = {
      ask: async () => ({ parts: [{ type: "call", id: "a", name: "propose_edits", args: { add: add(n) } }] }),
    };
    return Array.isArray(await reflectOn({ runId: "run_a", account: "a", bullets: [], had: [] }, scripted));
  });

export const PLAYBOOK_ROWS = page("playbook", "Playbook", [
  row(
    "Bullets of a playbook",
    "harness/curate#MAX_BULLETS",
    "",
    "The least helpful go",
    quick(
      (n) =>
        curate(
          { lines: [] },
          many(n, (each) => ({ op: "add", id: `b${each}`, text: `Use port ${each}.` })),
        ).pruned.length === 0,
    ),
  ),
  row(
    "Their text together",
    "harness/curate#MAX_CHARACTERS",
    "characters",
    "The least helpful go",
    quick((n) => {
      const bullet = { id: "a", helpful: 0, harmful: 0, text: "" };
      return (
        curate({ lines: [] }, [{ op: "add", id: "a", text: x(n - bulletLine(bullet).length) }]).pruned.length === 0
      );
    }),
  ),
  refused(
    "A bullet that a reflection writes",
    "learning/playbook/reflector#MAX_BULLET_CHARACTERS",
    "characters",
    reflected((n) => [x(n)]),
  ),
  refused(
    "Bullets that one reflection adds or revises",
    "learning/playbook/reflector#MAX_WRITTEN",
    "",
    reflected(many),
  ),
  row(
    "Edits that wait to be saved",
    "learning/playbook/reflect#MAX_WAITING_EDITS",
    "",
    "No more runs are reflected on",
    inside(async (n, world) => {
      const { whyNot } = await import("@/server/learning/playbook/reflect");
      const why = whyNot(await finishedRun(world), n - 1);
      return { ok: !why, why };
    }),
  ),
  refused(
    "The cap of one reflection",
    "api/routers/playbook#MAX_USD",
    "USD",
    input("playbook.setReflector", (usd) => ({ usd })),
  ),
]);
