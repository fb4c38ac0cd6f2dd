import { oneLine } from "@/server/base/visible";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, tell, type JsonOption } from "../output";

function decide(
  id: string,
  decision: "approve" | "deny",
  { json, reason }: JsonOption & { reason?: string },
): Promise<number> {
  return withConnection(async ({ api, journal }) => {
    const answer = await api.approvals.decide.mutate({ id, decision, reason });
    const next = `${journal ? "Go on" : "Follow the run"} with "belay resume ${answer.runId}".`;
    if (json) printJson(answer);
    else print(`${decision === "approve" ? "Approved" : "Denied"}. ${next}`);
    return EXIT.ok;
  });
}

export function approve(id: string, options: JsonOption & { reason?: string }): Promise<number> {
  return decide(id, "approve", options);
}

export function deny(id: string, options: JsonOption & { reason: string }): Promise<number> {
  return decide(id, "deny", options);
}

export function accept(runId: string, { json }: JsonOption): Promise<number> {
  return withConnection(async ({ api }) => {
    const review = await api.runs.accept.mutate({ runId });
    const { verdict } = await api.runs.get.query({ runId });
    if (verdict !== "verified")
      tell(`belay: warning: the verdict of ${runId} is ${verdict}, and its receipt still says so.`);
    const { delivery } = review;
    if (json) printJson({ runId, ...review });
    else if (delivery) print(`Accepted. The branch ${delivery.branch} is in ${oneLine(delivery.repository)}.`);
    else
      print(
        `Accepted. The source is not a local git repository, so take the changes with "belay diff ${runId} | git apply".`,
      );
    return EXIT.ok;
  });
}

export function reject(runId: string, { json, reason }: JsonOption & { reason: string }): Promise<number> {
  return withConnection(async ({ api }) => {
    const review = await api.runs.reject.mutate({ runId, reason });
    if (json) printJson({ runId, ...review });
    else print("Rejected.");
    return EXIT.ok;
  });
}
