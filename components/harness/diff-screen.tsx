"use client";

import { useQuery } from "@tanstack/react-query";
import { ArrowRight, Equal } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { PatchView } from "@/components/diff/patch-view";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { Empty, Loaded } from "@/components/ui/states";
import { componentsIn, COMPONENTS } from "@/server/harness/components";
import { counted } from "@/server/receipt/figures";
import { HarnessTabs } from "./harness-tabs";
import { VersionChoice } from "./versions";

export function DiffScreen(): ReactNode {
  const query = useSearchParams();
  const [from, to] = [query.get("from") || undefined, query.get("to") || undefined];
  const diff = useQuery(useTRPC().harness.diff.queryOptions({ from, to }));
  return (
    <>
      <PageHeader title="Harness" lead="What differs between two versions." />
      <HarnessTabs current="Diff" />
      <div className="mb-4 flex flex-wrap items-center gap-2">
        <VersionChoice label="From" any="Its parent" value={from} onChange={(value) => setQuery({ from: value })} />
        <ArrowRight className="text-muted" />
        <VersionChoice label="To" any="The current version" value={to} onChange={(value) => setQuery({ to: value })} />
      </div>
      <Loaded query={diff} what="the diff">
        {({ changes, patch, ...numbers }) =>
          changes.length === 0 ? (
            <Empty
              icon={Equal}
              title="Nothing differs"
              action={<ButtonLink href="/harness/files">Open the files</ButtonLink>}
            >
              Choose two other versions, or save a change first.
            </Empty>
          ) : (
            <>
              <p className="mb-3 text-sm text-muted">
                From version {numbers.from} to version {numbers.to}, {counted(changes.length, "file")}:{" "}
                {componentsIn(changes.map(({ path }) => path))
                  .map((component) => COMPONENTS[component].title)
                  .join(" · ")}
              </p>
              <PatchView patch={patch} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
