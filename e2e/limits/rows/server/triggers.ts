import { call } from "../../../support/scripts";
import { condition, counting, inside, many, nested, padded, page, refused, row, served, slow } from "../../row";
import { body, hostIsDown, listed } from "./common";

const TRIGGER = { name: "a", contract: "hooked", on: "webhook" };
const trigger = (text) => slow(async (n) => (await import("@/server/automation/triggers/parse")).parseTrigger(text(n)));
async function saveTrigger({ shared, post, model }, name, fields = { when: "false" }) {
  const contract = JSON.stringify({
    name: "hooked",
    objective: "x",
    agent: { model: model([call("ask_human", { question: "Which?" })]) },
  });
  await shared("hooked", () => post("contracts.save", { contract }));
  return post("triggers.save", { trigger: JSON.stringify({ ...TRIGGER, name, ...fields }) });
}
const signed = (payload) =>
  served(async (n, world) => {
    const { id, secret } = await world.shared("trigger", () => saveTrigger(world, "signed"));
    const { status } = await (
      await import("../../../support/triggers")
    ).postSigned(`${world.url}/api/hooks/${id}`, secret, payload(n));
    return { ok: status === 202, status };
  });

export const TRIGGERS_ROWS = page("triggers", "Triggers", [
  refused(
    "A trigger's text",
    "automation/triggers/limits#MAX_TRIGGER_CHARACTERS",
    "characters",
    trigger((n) => padded(`${JSON.stringify(TRIGGER)} #`, n)),
  ),
  refused(
    "A trigger's expression",
    "policy/conditions/check#MAX_CONDITION_LENGTH",
    "characters",
    trigger((n) => JSON.stringify({ ...TRIGGER, when: condition(n) })),
  ),
  row(
    "A webhook's body",
    "automation/triggers/limits#MAX_WEBHOOK_BYTES",
    "bytes",
    "413",
    signed((n) => padded('{"a":"', n, '"}')),
  ),
  row("Its nesting", "automation/triggers/limits#MAX_PAYLOAD_DEPTH", "levels", "400", signed(nested)),
  row(
    "A forge's event",
    "automation/triggers/limits#MAX_FORGE_EVENT_BYTES",
    "bytes",
    "413",
    body("/api/hooks/forges/none"),
  ),
  row(
    "Waiting firings of a trigger",
    "automation/triggers/limits#MAX_WAITING",
    "",
    "429",
    served(async (n, world) => {
      const { until } = await import("../../../support/site");
      const fire = () => world.post("triggers.fire", { name: "queued" });
      const queue = await world.shared("queue", async () => {
        await saveTrigger(world, "queued", { overlap: "queue" });
        await fire();
        await until(
          async () => (await world.get("firings.list", { trigger: "queued", status: "started" })).items.length,
        );
        return counting(fire);
      });
      await queue(n).finally(() => n % 2 && world.post("triggers.remove", { name: "queued" }));
    }),
  ),
  refused(
    "Triggers of a project",
    "automation/triggers/limits#MAX_TRIGGERS",
    "",
    served(counting((n, world) => saveTrigger(world, `t${n}`), listed("triggers.list"))),
  ),
  row(
    "Tries of a firing while a host is down, over about five hours",
    "automation/triggers/limits#MAX_TRIES",
    "",
    "It fails",
    slow(async (n) => {
      const { afterFailure } = await import("@/server/automation/triggers/start-firing");
      const error = await hostIsDown();
      return many(n - 1).every((_, failures) => afterFailure({ firing: { failures } }, error).status === "waiting");
    }),
  ),
  row(
    "A trigger's history, and a webhook's ids",
    "automation/triggers/limits#KEEP_FIRINGS_DAYS",
    "days",
    "Deleted. Waiting and failed firings stay, and a forge's lose only their event.",
    inside(async (n, world) => {
      const { sweepFirings } = await import("@/server/automation/triggers/sweep");
      const { id } = await world.shared("trigger", () => saveTrigger(world, "old"));
      await world.pool.query(
        `INSERT INTO trigger_firings (id, organisation_id, project_id, trigger_id, key, kind, subject, facts, status, created_at)
            SELECT $1, organisation_id, project_id, id, $1, 'webhook', '', '{}', 'skipped', now() - $3::interval FROM triggers WHERE id = $2`,
        [`old${n}`, id, `${n} days -1 minute`],
      );
      await sweepFirings(world.pool, new AbortController().signal);
      return (await world.pool.query("SELECT FROM trigger_firings WHERE id = $1", [`old${n}`])).rowCount === 1;
    }),
  ),
]);
