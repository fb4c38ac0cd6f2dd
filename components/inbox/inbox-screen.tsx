"use client";

import { clsx } from "clsx";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { AblationNotes } from "@/components/ablation/offer";
import { AnsweredList } from "@/components/approvals/answered-list";
import { SuggestionNote } from "@/components/approvals/suggestion-note";
import { LessonNote } from "@/components/ladder/lesson-note";
import { PageHeader } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { INBOX_KINDS, type InboxKind } from "@/server/run/inbox";
import { shownCount, totalOf, useInboxCounts } from "./counts";
import { InboxList } from "./inbox-list";
import { KINDS } from "./kinds";

const TABS = [
  { label: "Waiting", href: "/inbox" },
  { label: "Mine", href: "/inbox?tab=mine", tab: "mine", assignee: "me" },
  { label: "Unassigned", href: "/inbox?tab=unassigned", tab: "unassigned", assignee: "nobody" },
  { label: "Answered", href: "/inbox?tab=answered", tab: "answered" },
];

export function InboxScreen(): ReactNode {
  const params = useSearchParams();
  const { label, tab, assignee } = TABS.find((each) => each.tab === params.get("tab")) ?? TABS[0]!;
  const kind = tab ? undefined : INBOX_KINDS.find((each) => each === params.get("kind"));
  const linked = params.get("item") || undefined;
  return (
    <div className="max-w-4xl">
      <PageHeader title="Inbox" lead="What waits for a person, riskiest and oldest first." />
      <Tabs name="Inbox" tabs={TABS} current={label} />
      {tab === "answered" ? (
        <AnsweredList />
      ) : (
        <div className="grid grid-cols-1 gap-4">
          {!tab && <KindFilter chosen={kind} />}
          <InboxList key={`${tab} ${kind} ${linked}`} filter={{ kind, assignee }} linked={linked} />
          <AblationNotes />
          <LessonNote />
          <SuggestionNote />
        </div>
      )}
    </div>
  );
}

/** One line at every width, so that a kind which comes or goes does not move the list. */
function KindFilter({ chosen }: { chosen: InboxKind | undefined }): ReactNode {
  const counts = useInboxCounts().data;
  const link = (kind: InboxKind | undefined, name: string, count: number | undefined): ReactNode => (
    <Link
      key={name}
      href={kind ? `/inbox?kind=${kind}` : "/inbox"}
      prefetch={false}
      aria-current={kind === chosen ? "true" : undefined}
      className={clsx(
        "flex h-9 shrink-0 items-center gap-1.5 rounded-md border px-2.5 text-sm whitespace-nowrap -outline-offset-2 sm:h-7",
        kind === chosen ? "border-accent/40 bg-accent-soft text-accent" : "hover:bg-wash",
      )}
    >
      {name} {count !== undefined && <span className="text-xs text-muted tabular-nums">{shownCount(count)}</span>}
    </Link>
  );
  return (
    <nav aria-label="Kinds" className="-mt-2 flex flex-wrap gap-1.5">
      {link(undefined, "All", counts && totalOf(counts))}
      {INBOX_KINDS.filter((kind) => kind === chosen || counts?.kinds[kind]).map((kind) =>
        link(kind, KINDS[kind].many, counts?.kinds[kind]),
      )}
    </nav>
  );
}
