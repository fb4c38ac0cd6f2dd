"use client";

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { ScrollText, SearchX, X } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { ButtonLink } from "@/components/ui/button";
import { Choice, filterLook } from "@/components/ui/choice";
import { MoreButton } from "@/components/ui/more-button";
import { PageHeader } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { Empty, Loaded } from "@/components/ui/states";
import { oneLine } from "@/server/base/visible";
import { AuditRow } from "./audit-row";
import { RoleWall } from "./for-role";

const MOST_MEMBERS = 200;
const GROUPS = [
  "approvals",
  "autonomy",
  "holds",
  "invitations",
  "members",
  "policies",
  "projects",
  "runs",
  "secrets",
  "tokens",
  "tools",
];

export function AuditScreen(): ReactNode {
  return (
    <div className="max-w-4xl">
      <PageHeader
        title="Audit log"
        lead="Who changed what, newest first. An entry is stored together with its change."
      />
      <RoleWall needs="lead" what="The audit log">
        <Entries />
      </RoleWall>
    </div>
  );
}

function Entries(): ReactNode {
  const [trpc, query] = [useTRPC(), useSearchParams()];
  const [action, actor, target] = ["action", "actor", "target"].map((name) => query.get(name) || undefined);
  const entries = useInfiniteQuery(
    trpc.audit.list.infiniteQueryOptions(
      { action, actor, target },
      { getNextPageParam: ({ nextCursor }) => nextCursor },
    ),
  );
  const members = useQuery(trpc.members.list.queryOptions({ limit: MOST_MEMBERS })).data?.items ?? [];
  const items = entries.data?.pages.flatMap((page) => page.items) ?? [];
  const groups = [...GROUPS, ...items.map((entry) => entry.action.replace(/\..*/, "")), action ?? []].flat().toSorted();
  const actors = [
    ...(actor ? [[actor, items[0]?.actor.name ?? actor]] : []),
    ["operator", "The operator"],
    ...members.map(({ userId, name }) => [userId, name]),
  ];
  const isFiltered = Boolean(action ?? actor ?? target);
  return (
    <>
      <div className="mb-3 flex flex-wrap items-center gap-2">
        <Choice
          label="Action"
          any="Any action"
          value={action}
          options={Object.fromEntries(groups.map((label) => [label, { label }]))}
          onChange={(value) => setQuery({ action: value })}
        />
        <Choice
          label="Who"
          any="Anyone"
          value={actor}
          options={Object.fromEntries(actors.map(([id, label]) => [id, { label }]))}
          onChange={(value) => setQuery({ actor: value })}
        />
        {target && (
          <button
            type="button"
            className={`${filterLook(true)} flex items-center gap-1.5`}
            onClick={() => setQuery({ target: undefined })}
          >
            On {oneLine(target, 30)} <X aria-label="Remove this filter" className="size-3.5" />
          </button>
        )}
        {isFiltered && (
          <Link href="/audit" className="px-1 py-1.5 text-sm text-muted hover:text-ink">
            Clear
          </Link>
        )}
      </div>
      <Loaded query={entries} what="the audit log">
        {() =>
          items.length > 0 ? (
            <ul aria-label="Entries" className="panel divide-y">
              {items.map((entry) => (
                <AuditRow key={entry.id} entry={entry} />
              ))}
            </ul>
          ) : isFiltered ? (
            <Empty icon={SearchX} title="No entry matches" action={<ButtonLink href="/audit">Show all</ButtonLink>}>
              Loosen the filters to see more.
            </Empty>
          ) : (
            <Empty icon={ScrollText} title="Nothing has been changed yet">
              Each run, answer, review and setting is listed here, with who did it.
            </Empty>
          )
        }
      </Loaded>
      <MoreButton query={entries}>Show older entries</MoreButton>
    </>
  );
}
