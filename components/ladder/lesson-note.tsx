import { useQuery } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { counted } from "@/server/receipt/figures";

/** Offers are worked out from many runs, so they are not asked for often. */
const FRESH_MS = 60_000;

/** For a lead's inbox. Only a hint, so it shows nothing while it loads or if it fails. */
export function LessonNote(): ReactNode {
  const trpc = useTRPC();
  const { data } = useQuery(trpc.lessons.offers.queryOptions({}, { enabled: useCan("lead"), staleTime: FRESH_MS }));
  if (!data?.items.length) return null;
  return (
    <p className="flex gap-2 text-sm text-muted">
      <Lightbulb className="mt-0.5" />
      <span>
        A lesson is offered for {counted(data.items.length, "recurring failure")}.{" "}
        <Link href={`/harness/lessons?project=${data.projectId}`} prefetch={false} className="link">
          See the offers
        </Link>
      </span>
    </p>
  );
}
