"use client";

import "@/components/api/no-eval";
import { useMutation } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { explain } from "@/components/api/failure";
import { HoldBanners } from "@/components/holds/hold-banners";
import { useInboxCounts } from "@/components/inbox/counts";
import { PaletteButton } from "@/components/palette/palette-button";
import { signOut } from "@/components/sign-in/requests";
import { Logo } from "@/components/ui/logo";
import { Notice } from "@/components/ui/notice";
import { AccountMenu } from "./account-menu";
import { Navigation } from "./navigation";

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const counts = useInboxCounts();
  const leaving = useMutation({ mutationFn: signOut });
  return (
    <div className="min-h-dvh lg:grid lg:grid-cols-[12.5rem_minmax(0,1fr)] print:block">
      <a href="#content" className="panel fixed top-2 left-2 z-40 px-3 py-2 not-focus:sr-only">
        Skip to the content
      </a>
      <div className="border-r bg-sunken max-lg:contents print:hidden!">
        <header className="sticky top-0 z-20 flex items-center gap-1 bg-sunken px-2 max-lg:h-13 max-lg:border-b lg:h-dvh lg:flex-col lg:items-stretch lg:gap-2 lg:py-3">
          <Link
            href="/runs"
            className="flex h-10 shrink-0 items-center gap-2 rounded-md px-2 text-[0.9375rem] font-semibold tracking-tight"
          >
            <Logo size={22} />
            <span className="max-sm:sr-only">Belay</span>
          </Link>
          <div className="flex min-h-0 items-center max-lg:grow lg:flex-col-reverse lg:items-stretch lg:gap-2">
            <Navigation />
            <PaletteButton onSignOut={() => leaving.mutate()} />
          </div>
          <AccountMenu onSignOut={() => leaving.mutate()} />
        </header>
      </div>
      <main id="content" className="mx-auto w-full max-w-7xl px-4 pt-5 pb-16 sm:px-8 lg:pt-6">
        <div className="mb-4 grid gap-2 empty:hidden">
          <HoldBanners />
          {counts.isRefetchError && <Notice tone="warn">{explain(counts.error)} This page may be out of date.</Notice>}
          {leaving.error && <Notice tone="bad">You are still signed in. {explain(leaving.error)}</Notice>}
        </div>
        {children}
      </main>
    </div>
  );
}
