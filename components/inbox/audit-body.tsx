import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { AuditActions } from "@/components/autonomy/audit-actions";
import { Prose } from "@/components/ui/text";
import { dialSentences } from "@/server/receipt/dial";
import type { BodyProps } from "./body";
import { Gist } from "./receipt-body";
import { Left, READ_ONCE, Shown } from "./shown";

export function AuditBody({ item, hasLeft, onShown, onDecided }: BodyProps): ReactNode {
  const query = useQuery(useTRPC().runs.get.queryOptions({ runId: item.id }, READ_ONCE));
  return (
    <Shown query={query} onShown={onShown}>
      {({ receipt }) =>
        receipt?.review ? (
          <>
            <Prose
              className="text-sm"
              text={[
                "The dial accepted this, and it was drawn at random. Would you have accepted it?",
                ...dialSentences(receipt.review),
              ].join(" ")}
            />
            <Gist {...receipt} />
            <AuditActions
              runId={receipt.runId}
              hasLeft={hasLeft}
              onAudited={(decision) =>
                onDecided({
                  agrees: decision === "upheld",
                  words:
                    decision === "upheld"
                      ? "You upheld this result."
                      : "You rejected this result, and the dial is down.",
                })
              }
            />
          </>
        ) : (
          <Left />
        )
      }
    </Shown>
  );
}
