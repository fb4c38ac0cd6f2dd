import { ahead } from "../../clock";
import { inside, many, page, refused, row, served, slow, within, x } from "../../row";
import { effectOf } from "./common";

export const EFFECTS_ROWS = page("effects", "Effects", [
  row(
    "Sends of an idempotent effect",
    "gateway/effects/pursue#MAX_SENDS",
    "",
    "It is looked up, or `unknown`",
    served((n, world) => effectOf(world, `/fails/${n}?send`, { idempotent: true })),
  ),
  row(
    "Time between two of them",
    "gateway/effects/pursue#KEY_LIFETIME_MS",
    "ms",
    "It is looked up, or `unknown`",
    within(
      0.001,
      inside((n, world) => ahead(n, /mayResend/, () => effectOf(world, `/fails/2?after=${n}`, { idempotent: true }))),
    ),
  ),
  row(
    "Look-ups that show nothing",
    "gateway/effects/pursue#MAX_LOOK_UPS",
    "",
    "It is `unknown`",
    inside((n, world) =>
      ahead(-60_000, /at defer\d* /, () =>
        effectOf(world, "/fails/1000", { reconcile: { url: `${world.service}/fails/${n}?look` } }),
      ),
    ),
  ),
  row(
    "The pause between polls or tries, which doubles from half a second",
    "gateway/effects/pursue#MAX_PAUSE_MS",
    "ms",
    "It grows no more",
    slow(async (n) => Math.max(...many(2000, (await import("@/server/gateway/effects/pursue")).pauseAfter)) >= n),
  ),
  row(
    "A callback",
    "api/http/callback-route#MAX_BODY_BYTES",
    "bytes",
    "413",
    served(async (n, { send }) => (await send("/api/callbacks/none", { method: "POST", body: x(n) })).status !== 413),
  ),
  row(
    "The age of a callback's or a webhook's timestamp",
    300,
    "seconds",
    "401",
    slow(async (n) => {
      const { Webhook } = await import("standardwebhooks");
      const { isSignedWith } = await import("@/server/automation/triggers/signing");
      const { mock } = await import("node:test");
      const [secret, at] = [`whsec_${btoa("a secret of some length")}`, new Date(0)];
      const headers = {
        "webhook-id": "a",
        "webhook-timestamp": "0",
        "webhook-signature": new Webhook(secret).sign("a", at, "{}"),
      };
      mock.method(Date, "now", () => n * 1000);
      const isSigned = isSignedWith(secret, headers, Buffer.from("{}"));
      mock.restoreAll();
      return isSigned;
    }),
  ),
  refused(
    "A settled effect's `result`, as JSON",
    "api/routers/effects#MAX_RESULT_BYTES",
    "bytes",
    served((n, { post }) =>
      post("effects.settle", { id: "none", happened: true, reason: "a", result: x(n - 2) }).catch((error) =>
        /no effect/.test(error.message),
      ),
    ),
  ),
]);
