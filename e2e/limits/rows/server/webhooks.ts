import { taking } from "../../clock";
import { counting, inside, many, padded, page, refused, row, seenBy, served, x } from "../../row";
import { copyRow } from "../../seeds";
import { passesInput } from "./common";

const endpoint = (fields) =>
  served(async (n, { post, service }) => {
    const { id } = await post("webhooks.create", {
      url: `${service}/bytes/0`,
      events: ["dial.lowered"],
      ...fields(n, service),
    });
    await post("webhooks.remove", { id });
  });

const pinged = async ({ shared, post, service }) =>
  post(
    "webhooks.ping",
    await shared("pinged", async () => {
      const { id } = await post("webhooks.create", { url: `${service}/slow/200`, events: ["dial.lowered"] });
      return { id };
    }),
  );

export const WEBHOOKS_ROWS = page("webhooks", "Webhooks", [
  refused(
    "An endpoint's URL",
    "webhooks/limits#MAX_URL_CHARACTERS",
    "characters",
    endpoint((n, service) => ({ url: padded(`${service}/bytes/0?`, n) })),
  ),
  refused(
    "An endpoint's name",
    100,
    "characters",
    endpoint((n) => ({ name: x(n) })),
  ),
  refused(
    "An endpoint's recipients",
    "webhooks/limits#MAX_RECIPIENTS",
    "",
    passesInput(
      "webhooks.update",
      (n) => ({ id: "none", recipients: many(n, (each) => `reviewer${each}@example.test`) }),
      /no endpoint/,
    ),
  ),
  refused(
    "The overlap of two secrets. A second rotation ends the first one's.",
    "webhooks/limits#MAX_OVERLAP_HOURS",
    "hours",
    passesInput("webhooks.rotateSecret", (overlapHours) => ({ id: "none", overlapHours }), /no endpoint/),
  ),
  refused(
    "Endpoints of an organisation",
    "webhooks/limits#MAX_ENDPOINTS",
    "",
    served(
      counting((n, { post, service }) =>
        post("webhooks.create", { url: `${service}/bytes/${n}`, events: ["dial.lowered"] }),
      ),
    ),
  ),
  row(
    "A worker's attempts at once to one endpoint",
    "../workers/courier#MAX_IN_HAND_PER_ENDPOINT",
    "",
    "The rest wait",
    seenBy("e2e/webhooks.test.ts", "past an endpoint that hangs"),
  ),
  row(
    "A worker's attempts at once in all",
    "../workers/courier#MAX_IN_HAND",
    "",
    "The rest wait",
    inside(async (n, world) => {
      const { until } = await import("../../../support/site");
      const { id: ping } = await pinged(world);
      const ids = [];
      for (const each of many(17))
        ids.push(
          (
            await world.post("webhooks.create", {
              url: `${world.service}/crowd/${n}?${each}`,
              events: ["dial.lowered"],
            })
          ).id,
        );
      await copyRow(
        world,
        "webhook_deliveries",
        ping,
        n,
        `jsonb_build_object('endpoint_id', ('{${ids}}'::text[])[n % 17 + 1], 'status', 'pending', 'attempts', 0, 'due_at', now())`,
      );
      const where = { delivery: { endpointId: { in: ids } }, number: 1, ok: { not: null } };
      const attempts = await until(async () => {
        const ended = await world.journal.database.prisma.webhookAttempt.findMany({ where });
        return ended.length === n && ended;
      });
      for (const id of ids) await world.post("webhooks.remove", { id });
      return attempts.every(({ ok }) => ok);
    }),
  ),
  row(
    "The log of deliveries",
    "webhooks/limits#KEEP_DELIVERIES_DAYS",
    "days",
    "Deleted",
    seenBy("e2e/webhooks.test.ts", "interval '31 days'"),
  ),
  row(
    "Attempts of a delivery that the log shows",
    "webhooks/limits#MAX_ATTEMPTS_SHOWN",
    "",
    "It shows the last",
    inside(async (n, world) => {
      const { id } = await pinged(world);
      await world.pool.query(
        "INSERT INTO webhook_attempts (delivery_id, number, detail) SELECT $1, generate_series(2, $2), 'earlier'",
        [id, n],
      );
      return (await world.get("deliveries.get", { id })).log.length === n;
    }),
  ),
  row(
    "One attempt of a delivery",
    "webhooks/limits#ATTEMPT_TIMEOUT_MS",
    "ms",
    "It is tried again later",
    inside(
      async (n, world) => !JSON.stringify(await taking(n, /exchangeVia/, () => pinged(world))).includes(" in 15 s"),
    ),
  ),
]);
