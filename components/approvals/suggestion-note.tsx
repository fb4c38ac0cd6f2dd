import { useQuery } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Code } from "@/components/ui/text";
import { counted } from "@/server/receipt/figures";

/** Suggestions replay past runs, so they are not asked for often. */
const FRESH_MS = 5 * 60_000;

/** Only a hint, so it shows nothing while it loads or if it fails. The policy page says why. */
export function SuggestionNote(): ReactNode {
  const { data } = useQuery(useTRPC().policies.suggestions.queryOptions({}, { staleTime: FRESH_MS }));
  const [first, ...others] = data?.items ?? [];
  if (!first) return null;
  return (
    <p className="flex gap-2 text-sm text-muted">
      <Lightbulb className="mt-0.5" />
      <span>
        Calls held by <Code text={first.rule} className="text-ink" /> were approved {counted(first.approvals, "time")}.{" "}
        <Link href="/policy" prefetch={false} className="link">
          See {others.length > 0 ? `${others.length + 1} suggested changes` : "a suggested change"} to policy
        </Link>
      </span>
    </p>
  );
}
