"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { PageHeader } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { ForRole, RoleWall } from "./for-role";
import { Invitations, Invite } from "./invitations";
import { MemberList } from "./member-list";
import { Organisations } from "./organisations";
import { useCan } from "./use-can";
import { useOrganisations } from "./use-organisations";

const TABS = {
  members: { label: "Members", href: "/members" },
  invitations: { label: "Invitations", href: "/members?tab=invitations" },
  organisations: { label: "Organisations", href: "/members?tab=organisations" },
};

export function MembersScreen(): ReactNode {
  const asked = useSearchParams().get("tab");
  const tab = asked === "invitations" || asked === "organisations" ? asked : "members";
  const name = useOrganisations().data?.items.find(({ current }) => current)?.name;
  const tabs = useCan("owner") ? Object.values(TABS) : [TABS.members, TABS.organisations];
  return (
    <div className="max-w-4xl">
      <PageHeader title="Members" lead={`Who belongs to ${name ?? "the organisation"}, and what each may do.`}>
        <ForRole needs="owner">
          <Invite />
        </ForRole>
      </PageHeader>
      <Tabs name="Members" tabs={tabs} current={TABS[tab].label} />
      {tab === "members" && <MemberList />}
      {tab === "organisations" && <Organisations />}
      {tab === "invitations" && (
        <RoleWall needs="owner" what="Inviting">
          <Invitations />
        </RoleWall>
      )}
    </div>
  );
}
