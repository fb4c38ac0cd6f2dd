import { oneLine } from "@/server/base/visible";
import { toApprove } from "@/server/receipt/approval-sentences";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { canAsk } from "../follow";
import { print, printJson, tell, type JsonOption } from "../output";

export function accept(runId: string, { json, attempt }: JsonOption & { attempt?: number }): Promise<number> {
  return withConnection(async ({ api }) => {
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
