import { call } from "../../../support/scripts";

export const HTTP = { url: "https://a.example" };

/** The state of an approved effect. Its tool posts to the service's `path`. */
export async function effectOf({ run, service }, path, fields) {
  const tools = [{ name: "send", risk: "external", http: { method: "POST", url: service + path }, ...fields }];
  const { receipt, unknownEffects } = await run([call("send", {})], { tools, approves: true });
  const [{ state }] = unknownEffects ?? receipt.effects;
  return { ok: state === "verified", state };
}
