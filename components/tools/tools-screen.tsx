"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus, Wrench } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { ForRole, RoleWall } from "@/components/access/for-role";
import { useTRPC } from "@/components/api/client";
import { RISK } from "@/components/policy/looks";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { Code } from "@/components/ui/text";
import { Registry } from "./registry";
import type { BuiltInTool, RegisteredTool } from "./shapes";
import { STARTERS } from "./starters";
import { ToolForm } from "./tool-form";

const TABS = [
  { label: "Registered", href: "/tools" },
  { label: "Built in", href: "/tools?tab=built-in" },
];

export function ToolsScreen(): ReactNode {
  const search = useSearchParams();
  const tools = useQuery(useTRPC().tools.list.queryOptions());
  const [add, edit, builtIn] = [search.get("add"), search.get("edit"), search.get("tab") === "built-in"];
  if (add || edit) {
    return (
      <RoleWall needs="lead" what="Registering tools">
        <Loaded query={tools} what="the tools">
          {({ items }) =>
            edit ? (
              <Editing name={edit} registered={items} />
            ) : (
              <Adding kind={add === "mcp" ? "mcp" : "http"} registered={items} />
            )
          }
        </Loaded>
      </RoleWall>
    );
  }
  return (
    <div className="max-w-4xl">
      <PageHeader title="Tools" lead="What this project’s agents can call, and how each call is guarded.">
        <ForRole needs="lead">
          <div className="flex gap-2">
            <ButtonLink href="/tools?add=http">
              <Plus /> HTTP tool
            </ButtonLink>
            <ButtonLink href="/tools?add=mcp">
              <Plus /> MCP server
            </ButtonLink>
          </div>
        </ForRole>
      </PageHeader>
      <Tabs name="Tools" tabs={TABS} current={builtIn ? "Built in" : "Registered"} />
      <Loaded query={tools} what="the tools">
        {(data) => (builtIn ? <BuiltInList tools={data.builtIn} /> : <Registry registered={data.items} />)}
      </Loaded>
    </div>
  );
}

function Adding({ kind, registered }: { kind: keyof typeof STARTERS; registered: RegisteredTool[] }): ReactNode {
  return (
    <>
      <PageHeader
        title={kind === "mcp" ? "Add an MCP server" : "Add an HTTP tool"}
        lead="Write one declaration, or a list. A contract then lists it by name under “tools”."
      />
      <ToolForm key={kind} draftKey={`add:${kind}`} original={STARTERS[kind]} registered={registered} />
    </>
  );
}

function Editing({ name, registered }: { name: string; registered: RegisteredTool[] }): ReactNode {
  const tool = registered.find((each) => each.name === name);
  if (!tool) {
    return (
      <Empty icon={Wrench} title="There is no such tool" action={<ButtonLink href="/tools">See the tools</ButtonLink>}>
        <Code text={name} /> is not registered on this project.
      </Empty>
    );
  }
  return (
    <>
      <PageHeader title={`Edit ${name}`} lead="Runs that are under way keep the declaration that they started with." />
      <ToolForm key={name} draftKey={`edit:${name}`} editing={name} original={tool.text} registered={registered} />
    </>
  );
}

function BuiltInList({ tools }: { tools: BuiltInTool[] }): ReactNode {
  return (
    <ul aria-label="Built-in tools" className="panel divide-y">
      {tools.map(({ name, description, risk, configured }) => (
        <li key={name} className="px-4 py-3">
          <p className="flex flex-wrap items-center gap-2">
            <code className="text-sm font-semibold">{name}</code> <Badge {...RISK[risk]} />
            {!configured && (
              <span className="text-xs text-muted">Not set up on this server, so no agent is offered it.</span>
            )}
          </p>
          <p className="mt-1 text-sm text-muted">{description}</p>
        </li>
      ))}
    </ul>
  );
}
