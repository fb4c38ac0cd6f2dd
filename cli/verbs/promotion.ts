import { oneLine } from "@/server/base/visible";
import type { Standing } from "@/server/learning/promotion/standing";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, type JsonOption } from "../output";
import { termsFrom, type TermOptions } from "./canary";

type Options = JsonOption & { reason?: string };

export async function promote(id: string, options: Options & TermOptions & { canary?: boolean }): Promise<number> {
  const terms = termsFrom(options);
  // Whoever names a share does not mean every run.
  const isCanary = options.canary || Object.values(terms).some((term) => term !== undefined);
  const wanted = { id, reason: options.reason, canary: isCanary ? terms : undefined };
  return report(await withConnection(({ api }) => api.proposals.promote.mutate(wanted)), options);
}

export async function dismiss(id: string, options: Options): Promise<number> {
  const { reason } = options;
  return report(await withConnection(({ api }) => api.proposals.dismiss.mutate({ id, reason })), options);
}

function report(standing: Standing, { json }: JsonOption): number {
  if (json) printJson(standing);
  else print(oneLine(standing.sentence, 1000));
  return EXIT.ok;
}
