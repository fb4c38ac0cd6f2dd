import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { ShieldCheck, Trash2 } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { Verbatim } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { counted } from "@/server/receipt/figures";
import { SPLIT_WORDS } from "@/server/run/evals";

export function CaseList({ suite }: { suite: string }): ReactNode {
  const [trpc, router, canStart] = [useTRPC(), useRouter(), useCan("author")];
  const cases = useQuery(trpc.cases.list.queryOptions({ suite }));
  const prove = useMutation(trpc.evals.start.mutationOptions({ onSuccess: ({ id }) => router.push(`/evals/${id}`) }));
  const solved = cases.data?.items.filter(({ hasReference }) => hasReference).map(({ id }) => id) ?? [];
  return (
    <Section title="Cases" count={cases.data?.items.length}>
      <div className="grid grid-cols-1 gap-3">
        <Loaded query={cases} what="the cases">
          {({ items }) => (
            <ul aria-label="Cases of the suite" className="panel divide-y">
              {items.map(({ id, name, kind, split, objective }) => (
                <li key={id}>
                  <Disclosure
                    summary={
                      <>
                        <span className="min-w-0 font-medium md:w-48 md:shrink-0">{name}</span>
                        <span className="min-w-0 flex-1 truncate text-muted max-md:hidden">{objective}</span>
                        <span className="ml-auto shrink-0 text-xs text-muted">
                          {kind} · {SPLIT_WORDS[split]}
                        </span>
                      </>
                    }
                  >
                    <CaseDetail id={id} />
                  </Disclosure>
                </li>
              ))}
            </ul>
          )}
        </Loaded>
        {canStart && solved.length > 0 && (
          <Button
            className="justify-self-start"
            icon={<ShieldCheck />}
            busy={prove.isPending}
            onClick={() => prove.mutate({ suite, caseIds: solved, prove: true })}
          >
            Prove {counted(solved.length, "reference solution")}
          </Button>
        )}
        {prove.error && <Notice tone="bad">{explain(prove.error)}</Notice>}
      </div>
    </Section>
  );
}

function CaseDetail({ id }: { id: string }): ReactNode {
  const [trpc, client, queryClient, canRemove] = [useTRPC(), useTRPCClient(), useQueryClient(), useCan("author")];
  const found = useQuery(trpc.cases.get.queryOptions({ id }));
  return (
    <Loaded query={found} what="the case" rows={1}>
      {({ name, contract, hiddenFiles, fromRunId, savedAt }) => (
        <>
          <Verbatim text={contract} />
          <div className="flex flex-wrap items-center justify-between gap-2 px-3 py-2 text-sm text-muted">
            <p>
              Stored <TimeAgo at={savedAt} />, with its source and {counted(hiddenFiles.length, "hidden file")}.{" "}
              {fromRunId && (
                <Link href={`/runs/${fromRunId}`} className="link">
                  The run that it was made from
                </Link>
              )}
            </p>
            {canRemove && (
              <Confirm
                trigger={<Button icon={<Trash2 />}>Remove…</Button>}
                title={`Remove ${name}?`}
                lead="Evals that tried it keep their results."
                action="Remove"
                onConfirm={() => client.cases.remove.mutate({ id }).then(() => queryClient.invalidateQueries())}
              />
            )}
          </div>
        </>
      )}
    </Loaded>
  );
}
