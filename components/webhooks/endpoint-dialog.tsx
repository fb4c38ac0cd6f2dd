import { useMutation, useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { CONTROL, Field } from "@/components/ui/field";
import { defaultEventsOf, type EndpointKind, type WebhookEvent } from "@/server/run/webhook-events";
import { EventChoice, KindChoice } from "./choices";
import type { Endpoint } from "./looks";
import { ShownSecret } from "./shown-secret";
import { useRefresh } from "./use-refresh";

const ADDRESSES = {
  webhook: { label: "URL", type: "url", placeholder: "https://example.com/hooks/belay" },
  slack: { label: "Incoming webhook URL", type: "url", placeholder: "https://hooks.slack.com/services/…" },
  email: { label: "Recipients", type: "email", multiple: true, placeholder: "reviewers@example.com" },
};

/** Without `endpoint`, it adds one. */
export function EndpointDialog({ trigger, endpoint }: { trigger: ReactNode; endpoint?: Endpoint }): ReactNode {
  const [open, setOpen] = useState(false);
  const title = endpoint ? `Edit ${endpoint.name}` : "Add an endpoint";
  const lead = "Belay sends it each event that you choose, and tries again for three days if it has to.";
  return (
    <Dialog wide trigger={trigger} title={title} lead={lead} open={open} onOpenChange={setOpen}>
      <EndpointForm endpoint={endpoint} onDone={() => setOpen(false)} />
    </Dialog>
  );
}

function EndpointForm({ endpoint, onDone }: { endpoint: Endpoint | undefined; onDone(): void }): ReactNode {
  const [client, refresh] = [useTRPCClient(), useRefresh()];
  const projects = useQuery(useTRPC().projects.list.queryOptions()).data?.items ?? [];
  const [kind, setKind] = useState<EndpointKind>(endpoint?.kind ?? "webhook");
  const [name, setName] = useState(endpoint?.name ?? "");
  const [address, setAddress] = useState(endpoint?.kind === "email" ? endpoint.address : "");
  const [project, setProject] = useState(endpoint?.projectId ?? "");
  const [chosen, setChosen] = useState<WebhookEvent[] | undefined>(endpoint?.events);
  const events = chosen ?? defaultEventsOf(kind);
  const save = useMutation({
    gcTime: 0,
    async mutationFn(): Promise<string | null> {
      const to =
        kind === "email" ? { recipients: address.split(/[\s,]+/).filter(Boolean) } : { url: address || undefined };
      const written = { ...to, name: name.trim() || undefined, events, project: project || null };
      if (!endpoint) return (await client.webhooks.create.mutate({ kind, ...written })).secret;
      await client.webhooks.update.mutate({ id: endpoint.id, ...written });
      return null;
    },
    onSuccess(secret) {
      void refresh();
      if (secret === null) onDone();
    },
  });
  if (save.data) return <ShownSecret secret={save.data} />;

  const keepsUrl = endpoint !== undefined && kind !== "email";
  const urlHint = keepsUrl
    ? `Leave it empty to keep ${endpoint.address}`
    : "It is stored encrypted. Only its host is shown again.";
  return (
    <DialogForm
      action={endpoint ? "Save" : "Add"}
      disabled={events.length === 0}
      sending={save}
      onSubmit={() => save.mutate()}
    >
      {!endpoint && <KindChoice value={kind} onChange={setKind} />}
      <Field
        {...ADDRESSES[kind]}
        hint={kind === "email" ? "With commas between." : urlHint}
        required={!keepsUrl}
        autoComplete="off"
        value={address}
        onChange={(event) => setAddress(event.target.value)}
      />
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        <Field
          label="Name"
          placeholder="Optional"
          maxLength={100}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <label className="grid gap-1.5 text-sm font-medium">
          Project
          <select
            className={`${CONTROL} h-10 font-normal sm:h-9`}
            value={project}
            onChange={(event) => setProject(event.target.value)}
          >
            <option value="">All projects</option>
            {projects.map((each) => (
              <option key={each.id} value={each.id}>
                {each.name}
              </option>
            ))}
          </select>
        </label>
      </div>
      <EventChoice value={events} onChange={setChosen} />
    </DialogForm>
  );
}
