import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Gauge } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { Prose } from "@/components/ui/text";
import { dialSentences } from "@/server/receipt/dial";
import type { Receipt } from "@/server/receipt/receipt";
import { AuditActions } from "./audit-actions";

/** On a receipt's page: under which setting the dial accepted it, or why it did not. */
export function DialNote({ receipt: { runId, review } }: { receipt: Receipt }): ReactNode {
  const [trpc, cache] = [useTRPC(), useQueryClient()];
  const { data } = useQuery(
    trpc.autonomy.decision.queryOptions(
      { runId },
      { gcTime: 0, staleTime: 0, refetchInterval: ({ state }) => state.data?.state === "pending" && POLL_MS },
    ),
  );
  if (!data || (data.state === "not_asked" && !review?.dial && (review || data.level === "review"))) return null;
  const { state, audit, reasons, kind, projectId } = data;
  const title = {
    accepted:
      audit === "open"
        ? "This result was drawn for an audit"
        : audit
          ? "A person has audited this result"
          : "No person has reviewed this result",
    pending: "The autonomy dial has not looked at it yet. A pause or the stop switch puts that off.",
  }[state as string];
  return (
    <section aria-label="Autonomy dial" className="flex gap-3 border-t bg-panel px-4 py-3 text-sm">
      <Gauge className="mx-1.5 mt-0.5 text-muted" />
      <div className="grid min-w-0 grow gap-1">
        <p className="font-medium">
          {title ??
            (review?.dial
              ? "The dial accepted the stage that delivered this result"
              : "The autonomy dial left this to a person")}
        </p>
        {(review?.dial ? dialSentences(review) : reasons).map((line) => (
          <Prose key={line} text={line} />
        ))}
        <Link
          href={`/autonomy?project=${projectId}`}
          prefetch={false}
          className="justify-self-start text-accent hover:underline"
        >
          The dial for {kind}
        </Link>
        {state === "accepted" && (audit ?? "open") === "open" && (
          <ForRole needs="reviewer">
            <div className="mt-1 grid gap-2">
              <AuditActions runId={runId} onAudited={() => cache.invalidateQueries()} />
            </div>
          </ForRole>
        )}
      </div>
    </section>
  );
}
