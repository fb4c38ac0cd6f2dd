"use client";

import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { PageHeader } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { PolicyForm } from "./policy-form";

const TABS = {
  project: { label: "Project", href: "/policy" },
  organisation: { label: "Organisation", href: "/policy?tab=organisation" },
};

export function PolicyScreen(): ReactNode {
  const level = useSearchParams().get("tab") === "organisation" ? "organisation" : "project";
  const saved = useQuery(useTRPC().policies.get.queryOptions({ level }));
  return (
    <>
      <PageHeader title="Policy" lead="Which calls run, which wait for a person, and which are refused." />
      <Tabs name="Levels" tabs={Object.values(TABS)} current={TABS[level].label} />
      <Loaded key={level} query={saved} what="the policy">
        {(policy) => <PolicyForm saved={policy} />}
      </Loaded>
    </>
  );
}
