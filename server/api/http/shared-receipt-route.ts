import type { IncomingMessage, ServerResponse } from "node:http";
import { liveLinkOf } from "@/server/auth/receipt-links";
import { BelayError } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import { readRun } from "@/server/journal/read";
import { receiptOf } from "@/server/receipt/receipt";
import type { SharedReceipt } from "@/server/receipt/shared";
import { bearerTokenOf, sendJson } from "./respond";

/** The one thing that a read-only link opens. Its token names the run, so there is nothing else to ask for. */
export async function serveSharedReceipt(
  { journal }: { journal: Journal },
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const token = bearerTokenOf(request);
  const link = token === undefined ? null : await liveLinkOf(journal.database, token);
  if (!link) {
    throw new BelayError(
      "unauthorized",
      "The link is incomplete, has expired or was revoked. Ask its sender for a new one.",
    );
  }
  const row = await journal.database.prisma.run.findUniqueOrThrow({ where: { id: link.runId } });
  const receipt = receiptOf(await readRun(journal, row));
  if (!receipt) throw new BelayError("conflict", "The run was reopened. Try the link again when it has finished.");
  const shared: SharedReceipt = { receipt, expiresAt: link.expiresAt?.toISOString() ?? null };
  sendJson(response, 200, shared);
}
