"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { useProjectId } from "@/components/projects/in-project";
import { Button } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { MemoryDialog } from "./memory-dialog";
import { Found, Listed, OneMemory } from "./memory-lists";
import { SearchBar } from "./search-bar";
import { TABS, type TabName } from "./tabs";

export function MemoryScreen(): ReactNode {
  const address = useSearchParams();
  const names = Object.keys(TABS) as TabName[];
  const tab = names.find((name) => name === address.get("tab")) ?? "active";
  const [id, query, only] = [address.get("id"), address.get("q")?.trim() ?? "", address.get("only") ?? ""];
  const projectId = useProjectId();
  const waiting = useQuery(useTRPC().memory.waiting.queryOptions(undefined, { refetchInterval: POLL_MS }));
  const count = waiting.data?.items.find((item) => item.projectId === projectId)?.count;
  const labelOf = (name: TabName): string => TABS[name].label + (name === "waiting" && count ? ` (${count})` : "");
  const tabs = names.map((name) => ({ label: labelOf(name), href: `/memory?tab=${name}` }));
  const isRecall = tab === "active" && query !== "";
  const add = (
    <Button variant="primary" icon={<Plus />}>
      Add memory
    </Button>
  );
  return (
    <div className="max-w-4xl">
      <PageHeader title="Memory" lead="What runs and people have learnt about this project. Later runs are told.">
        <ForRole needs="author">
          <MemoryDialog trigger={add} />
        </ForRole>
      </PageHeader>
      <Tabs name="Memory" tabs={tabs} current={id ? "" : labelOf(tab)} />
      {id ? (
        <OneMemory id={id} />
      ) : (
        <>
          <SearchBar key={tab + query} tab={tab} query={query} only={isRecall ? undefined : only} />
          {isRecall ? <Found query={query} /> : <Listed tab={tab} contains={query} only={only} />}
        </>
      )}
    </div>
  );
}
