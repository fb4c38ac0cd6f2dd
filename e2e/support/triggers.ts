import { randomUUID } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { stringify } from "yaml";
import { until } from "./site";

/** Posts `payload` as a sender of Standard Webhooks does. */
export async function postSigned(url, secret, payload, { id = randomUUID(), at = new Date(), sent } = {}) {
  const body = typeof payload === "string" ? payload : JSON.stringify(payload);
  const headers = {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(at.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, at, body),
  };
  const response = await fetch(url, { method: "POST", headers, body: sent ?? body });
  return { status: response.status, ...(await response.json()) };
}

export const saveTrigger = (api, fields, project?) => api.triggers.save.mutate({ trigger: stringify(fields), project });

export const firingsOf = async (api, trigger, project?) =>
  (await api.firings.list.query({ trigger, project, limit: 200 })).items.toReversed();

/** A trigger's firings, oldest first, once there are `count` and each has an outcome or a reason to wait. */
export const settledFirings = (api, trigger, count, project?) =>
  until(async () => {
    const firings = await firingsOf(api, trigger, project);
    const isSettled = firings.every(({ status, detail }) => status !== "waiting" || detail !== null);
    return firings.length >= count && isSettled && firings;
  }, `${count} firings of ${trigger}`);

export const finishedRun = (api, runId) =>
  until(async () => {
    const view = await api.runs.get.query({ runId });
    return view.status === "finished" && view;
  }, `${runId} to finish`);
