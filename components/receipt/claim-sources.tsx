import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { useReviewing } from "@/components/review/review-context";
import { Code } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import type { Source, Sourced } from "@/server/receipt/sources";
import { reveal } from "./reveal";

const TABS = { contract: "The contract", attempts: "The attempts", trace: "The trace" };
const LOOK = "link inline-flex min-h-6 items-center text-left";

/** The ways from one claim to its evidence. */
export function ClaimSources({ section, claim }: Pick<Sourced, "section" | "claim">): ReactNode {
  const { runId, journalHead } = useReviewing().receipt;
  const client = useTRPCClient();
  const { data } = useQuery({
    queryKey: [...useTRPC().receipts.sources.queryKey({ runId }), journalHead.seq],
    queryFn: () => client.receipts.sources.query({ runId }),
    staleTime: Infinity,
  });
  const sources = data?.items.find((item) => item.section === section && item.claim === claim)?.sources ?? [];
  return (
    <p className="flex min-h-6 flex-wrap gap-x-3 text-xs">
      {sources.map((source, index) => (
        <SourceLink key={index} runId={runId} source={source} />
      ))}
    </p>
  );
}

function SourceLink({ runId, source }: { runId: string; source: Source }): ReactNode {
  const link = (href: string, label: ReactNode): ReactNode => (
    <Link data-stop href={href} prefetch={false} className={LOOK}>
      {label}
    </Link>
  );
  const { kind, name } = source;
  switch (kind) {
    case "event":
      return link(`/runs/${runId}?event=${source.seq}`, name);
    case "tab":
      return link(`/runs/${runId}${name === "trace" ? "" : `?tab=${name}`}`, TABS[name]);
    case "effect":
      return link(`/effects/${name}`, "The effect");
    case "run":
      return link(`/runs/${name}/receipt`, <Code text={name} />);
    case "file":
    case "check":
    case "sentence":
      return (
        <button data-stop type="button" className={LOOK} onClick={() => reveal(kind, name)}>
          {kind === "file" ? (
            <Code text={name} />
          ) : kind === "check" ? (
            `The check ${oneLine(name, 60)}`
          ) : (
            "The sentence"
          )}
        </button>
      );
  }
}
