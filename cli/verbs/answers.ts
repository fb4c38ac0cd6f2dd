import { BelayError, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { toApprove } from "@/server/receipt/approval-sentences";
import type { Review } from "@/server/run/records";
import { seeReviewThrough } from "../after-review";
import { withConnection, type Connection } from "../connect";
import { EXIT } from "../exit";
import { canAsk } from "../follow";
import { print, printJson, tell, type JsonOption } from "../output";

export function accept(runId: string, { json, attempt }: JsonOption & { attempt?: number }): Promise<number> {
  return withConnection(async (connection) => {
    const { api } = connection;
    const { receipt } = await api.runs.get.query({ runId });
    const open = receipt && !receipt.review ? toApprove(receipt, attempt) : [];
    const asks = open.length > 0 && !json && canAsk();
    if (asks && !(await (await import("../ask")).askAboutSentences(open))) {
      tell(`Not accepted. To turn it down: belay reject ${runId} --reason TEXT`);
      return EXIT.waiting;
    }
    const review = await api.runs.accept.mutate({ runId, attempt });
    const { verdict } = await api.runs.get.query({ runId });
    if (!asks) for (const text of review.approved ?? []) tell(`By accepting, you approved: ${oneLine(text)}`);
    if (verdict !== "verified")
      tell(`belay: warning: the verdict of ${runId} is ${verdict}, and its receipt still says so.`);
    const isUploaded = receipt?.base.uploaded && receipt.base.kind === "repository";
    const delivery = isUploaded ? await fetchAccepted(connection, runId) : review.delivery;
    const isOnItsWay = await seeReviewThrough(connection, runId, json);
    if (json) printJson({ runId, ...review, delivery });
    else if (isOnItsWay && !delivery) print("Accepted.");
    else if (delivery) print(`Accepted. The branch ${delivery.branch} is in ${oneLine(delivery.repository)}.`);
    else
      print(
        `Accepted. The source is not a local git repository, so take the changes with "belay diff ${runId} | git apply".`,
      );
    return EXIT.ok;
  });
}

async function fetchAccepted(connection: Connection, runId: string): Promise<Review["delivery"]> {
  const { fetchBranch } = await import("./fetch");
  return fetchBranch(connection, runId).catch((error: unknown) => {
    const message = `${runId} is accepted, but its branch is not here yet. ${messageOf(error)}`;
    throw new BelayError(
      "setup",
      message.includes("belay fetch") ? message : `${message} Try again: belay fetch ${runId}`,
    );
  });
}

export function reject(runId: string, { json, reason }: JsonOption & { reason: string }): Promise<number> {
  return withConnection(async (connection) => {
    const review = await connection.api.runs.reject.mutate({ runId, reason });
    await seeReviewThrough(connection, runId, json);
    if (json) printJson({ runId, ...review });
    else print("Rejected.");
    return EXIT.ok;
  });
}
