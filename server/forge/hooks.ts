import { z } from "zod";
import type { Api } from "./api";
import { text } from "./shapes";

/** GitLab has the address on the hook, and the others in its `config`. */
const hookShape = z.object({ id: z.number(), url: text, config: z.object({ url: text }).optional() });

/** The webhooks of one repository, which every forge keeps under `hooks`. */
export interface Hooks {
  idsTo(url: string): Promise<number[]>;
  remove(ids: number[]): Promise<void>;
  removeTo(url: string): Promise<void>;
}

export function hooksOf(api: Api, repository: string): Hooks {
  const idsTo: Hooks["idsTo"] = async (url) => {
    const hooks = await api.list(`${repository}/hooks`, hookShape);
    return hooks.filter((hook) => (hook.config ?? hook).url === url).map(({ id }) => id);
  };
  const remove: Hooks["remove"] = async (ids) => {
    for (const id of ids) await api.send("DELETE", `${repository}/hooks/${id}`);
  };
  return { idsTo, remove, removeTo: async (url) => remove(await idsTo(url)) };
}
