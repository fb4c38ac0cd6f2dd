import { useQuery } from "@tanstack/react-query";
import { OctagonX, Pause } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { FormDialog } from "@/components/ui/form-dialog";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { SelectField } from "@/components/ui/select-field";
import { oneLine } from "@/server/base/visible";
import { useRefreshHolds } from "./use-holds";

interface Place {
  projectId?: string | undefined;
  /** A saved workflow of that project. */
  workflow?: string | undefined;
}

/** Places a pause or the stop switch. The banner that then appears lifts it. */
export function HoldControls(place: Place): ReactNode {
  const [{ holds }, refresh] = [useTRPCClient(), useRefreshHolds()];
  const asked = (form: FormData): Parameters<typeof holds.pause.mutate>[0] => ({
    // A project's page names its project in every call, which `all` must not be given with.
    project: undefined,
    ...JSON.parse(String(form.get("scope"))),
    reason: String(form.get("reason")).trim() || undefined,
  });
  return (
    <ForRole needs="reviewer">
      <fieldset aria-label="Oversight" className="flex min-w-0 flex-wrap gap-2">
        <FormDialog
          trigger={<Button icon={<Pause />}>Pause…</Button>}
          title="Pause work"
          lead="Nothing new starts, and runs at work stop after the step in hand. The wait is charged to no budget."
          action="Pause"
          send={(form) => holds.pause.mutate(asked(form)).then(refresh)}
        >
          <Fields {...place} offersWorkflows />
        </FormDialog>
        <FormDialog
          trigger={
            <Button variant="danger" icon={<OctagonX />}>
              Stop effects…
            </Button>
          }
          title="Throw the stop switch"
          lead="It holds every call of an HTTP or MCP tool that changes something, approved or not, and every delivery, until a lead releases it. It cannot call back a request that has left, or hold what a command sends to a host that its contract allows."
          action="Stop effects"
          send={(form) => holds.stop.mutate(asked(form)).then(refresh)}
        >
          <Fields projectId={place.projectId} />
        </FormDialog>
      </fieldset>
    </ForRole>
  );
}

function Fields({ projectId, workflow, offersWorkflows = false }: Place & { offersWorkflows?: boolean }): ReactNode {
  const trpc = useTRPC();
  const projects = useQuery(trpc.projects.list.queryOptions());
  const project = projectId ?? (projects.data?.items.length === 1 ? projects.data.items[0]?.id : undefined);
  const saved = useQuery(
    trpc.workflows.list.queryOptions({ project }, { enabled: offersWorkflows && project !== undefined }),
  );
  const names = offersWorkflows ? (saved.data?.items.map(({ name }) => name) ?? []) : [];
  const scopes: [label: string, scope: object][] = [
    ["Everything in the organisation", { all: true }],
    ...(projects.data?.items ?? []).map(({ id, name }): [string, object] => [`The project ${name}`, { project: id }]),
    ...[...new Set([...(workflow ? [workflow] : []), ...names])].map((name): [string, object] => [
      `The workflow ${name}`,
      { project, workflow: name },
    ]),
  ];
  const chosen = projectId === undefined && !workflow ? { all: true } : { project, workflow };
  return (
    <>
      {/* Its key lets the default take hold once the projects have come. */}
      <SelectField key={projects.status} label="What" name="scope" defaultValue={JSON.stringify(chosen)}>
        {scopes.map(([label, scope]) => (
          <option key={label} value={JSON.stringify(scope)}>
            {oneLine(label)}
          </option>
        ))}
      </SelectField>
      <Field label="Reason" name="reason" hint="Optional. Everyone sees it in the banner." />
    </>
  );
}
