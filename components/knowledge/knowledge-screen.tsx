"use client";

import { Plus } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { ForRole, RoleWall } from "@/components/access/for-role";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { DocumentForm } from "./document-form";
import { DocumentList, DocumentPage } from "./documents";
import { MapTab } from "./map-tab";
import { hrefOf } from "./places";
import { SkillForm } from "./skill-form";
import { SkillList, SkillPage } from "./skills";

const TABS = [
  { label: "Documents", href: hrefOf({}) },
  { label: "Skills", href: hrefOf({ tab: "skills" }) },
  { label: "Map", href: hrefOf({ tab: "map" }) },
];

export function KnowledgeScreen(): ReactNode {
  const search = useSearchParams();
  const tab = search.get("tab") === "skills" ? "Skills" : search.get("tab") === "map" ? "Map" : "Documents";
  const [name, version, isEditing] = [
    search.get("name"),
    Number(search.get("version")) || undefined,
    search.has("edit"),
  ];
  const isSkill = tab === "Skills";
  const [Page, Form] = isSkill ? [SkillPage, SkillForm] : [DocumentPage, DocumentForm];
  const one = name ? <Page name={name} version={version} isEditing={isEditing} /> : <Form />;
  if (isEditing)
    return (
      <RoleWall needs="author" what="Editing">
        {one}
      </RoleWall>
    );
  if (name) return one;
  return (
    <div className="max-w-4xl">
      <PageHeader title="Knowledge" lead="What agents are told about this project, beside their contract.">
        {tab !== "Map" && (
          <ForRole needs="author">
            <ButtonLink variant="primary" href={hrefOf({ tab: isSkill ? "skills" : null, edit: 1 })}>
              <Plus /> {isSkill ? "New skill" : "New document"}
            </ButtonLink>
          </ForRole>
        )}
      </PageHeader>
      <Tabs name="Knowledge" tabs={TABS} current={tab} />
      {tab === "Map" ? (
        <RoleWall needs="author" what="The map">
          <MapTab />
        </RoleWall>
      ) : isSkill ? (
        <SkillList />
      ) : (
        <DocumentList />
      )}
    </div>
  );
}
