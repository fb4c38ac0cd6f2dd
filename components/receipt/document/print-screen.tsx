"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { RunDiff } from "@/components/diff/run-diff";
import { Section } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { Loaded } from "@/components/ui/states";
import { ReceiptDocument } from "./receipt-document";
import { Sheet } from "./sheet";

export function PrintScreen({ runId }: { runId: string }): ReactNode {
  const query = useQuery(useTRPC().receipts.get.queryOptions({ runId }));
  const withDiff = useSearchParams().get("diff") === "yes";
  const bar = (
    <>
      <Link href={`/runs/${runId}/receipt`} className="link">
        Back to the review
      </Link>
      <label className="flex min-h-8 items-center gap-2">
        <input
          type="checkbox"
          className="size-4 accent-accent-solid"
          defaultChecked={withDiff}
          onChange={({ target }) => setQuery({ diff: target.checked ? "yes" : undefined }, "replace")}
        />
        With the diff
      </label>
    </>
  );
  return (
    <Sheet bar={bar} mayPrint={query.isSuccess}>
      <Loaded query={query} what="the receipt" rows={6}>
        {(receipt) => (
          <ReceiptDocument receipt={receipt}>
            {withDiff && receipt.changed.length > 0 && (
              <Section title="Diff">
                <RunDiff runId={runId} tree={receipt.resultTree} isWhole />
              </Section>
            )}
          </ReceiptDocument>
        )}
      </Loaded>
    </Sheet>
  );
}
