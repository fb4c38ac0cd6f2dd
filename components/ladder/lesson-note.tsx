import { useQuery } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { counted } from "@/server/receipt/figures";

/** Offers are worked out from many runs, so they are not asked for often. */
const FRESH_MS = 60_000;

/** For a lead's inbox, over all projects. Only a hint, so it shows nothing while it loads or if it fails. */
export function LessonNote(): ReactNode {
  const { offered } = useTRPC().lessons;
  const { data } = useQuery(offered.queryOptions(undefined, { enabled: useCan("lead"), staleTime: FRESH_MS }));
  return data?.items.map(({ projectId, name, offers }) => (
    <p key={projectId} className="flex gap-2 text-sm text-muted">
      <Lightbulb className="mt-0.5" />
      <span className="min-w-0">
        A lesson is offered for {counted(offers, "recurring failure")} in {name}.{" "}
        <Link href={`/harness/lessons?project=${projectId}`} prefetch={false} className="link">
          See the offers
        </Link>
      </span>
    </p>
  ));
}
