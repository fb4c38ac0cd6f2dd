import { startRun, type StartRequest } from "@/server/engine/start";
import { storableText } from "./inputs";
import type { ProjectContext } from "./trpc";

export const idempotencyKey = storableText.min(1).max(200).optional();

export function startAsCaller(
  { settings, journal, caller, projectId }: ProjectContext,
  request: Omit<StartRequest, "organisationId" | "projectId" | "author">,
): Promise<string> {
  // A token for one project cannot see the keys of the others, so it must not meet them.
  const key =
    request.idempotencyKey && (caller.projectId ? `${request.idempotencyKey} in ${projectId}` : request.idempotencyKey);
  const who = { organisationId: caller.organisationId, projectId, author: caller.actor };
  return startRun(settings, journal, { ...request, ...who, idempotencyKey: key });
}
