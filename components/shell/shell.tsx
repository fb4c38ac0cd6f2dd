"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Inbox, ListChecks, Plus } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { signOut } from "@/components/sign-in/requests";
import { Logo } from "@/components/ui/logo";
import { Notice } from "@/components/ui/notice";
import { AccountMenu } from "./account-menu";
import { Destination } from "./destination";
import { SettingsLinks } from "./settings-links";

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const summary = useQuery(useTRPC().metrics.summary.queryOptions(undefined, { refetchInterval: POLL_MS }));
  const leaving = useMutation({ mutationFn: signOut });
  const pending = (summary.data?.pendingApprovals ?? 0) + (summary.data?.unknownEffects ?? 0);
  return (
    <div className="min-h-dvh lg:grid lg:grid-cols-[12.5rem_minmax(0,1fr)]">
      <a href="#content" className="panel fixed top-2 left-2 z-40 px-3 py-2 not-focus:sr-only">
        Skip to the content
      </a>
      <div className="border-r bg-sunken max-lg:contents">
        <header className="sticky top-0 z-20 flex items-center gap-1 bg-sunken px-2 max-lg:h-13 max-lg:border-b lg:h-dvh lg:flex-col lg:items-stretch lg:gap-3 lg:py-3">
          <Link
            href="/runs"
            className="flex h-10 shrink-0 items-center gap-2 rounded-md px-2 text-[0.9375rem] font-semibold tracking-tight"
          >
            <Logo size={22} />
            <span className="max-sm:sr-only">Belay</span>
          </Link>
          <nav aria-label="Main" className="flex gap-0.5 max-lg:grow lg:flex-col">
            <Destination href="/runs">
              <ListChecks className="max-sm:hidden" /> Runs
            </Destination>
            <Destination href="/approvals">
              <Inbox className="max-sm:hidden" /> Approvals
              {pending > 0 && (
                <span className="ml-auto min-w-5 rounded-full bg-accent-solid px-1.5 text-center text-xs leading-5 text-white tabular-nums">
                  {pending}
                  <span className="sr-only"> pending</span>
                </span>
              )}
            </Destination>
            <Destination href="/contracts/new">
              <Plus className="max-sm:hidden" /> New run
            </Destination>
            <SettingsLinks />
          </nav>
          <AccountMenu onSignOut={() => leaving.mutate()} />
        </header>
      </div>
      <main id="content" className="mx-auto w-full max-w-7xl px-4 pt-5 pb-16 sm:px-8 lg:pt-6">
        <div className="mb-4 grid gap-2 empty:hidden">
          {summary.isRefetchError && (
            <Notice tone="warn">{explain(summary.error)} This page may be out of date.</Notice>
          )}
          {leaving.error && <Notice tone="bad">You are still signed in. {explain(leaving.error)}</Notice>}
        </div>
        {children}
      </main>
    </div>
  );
}
