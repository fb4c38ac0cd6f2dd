import { useQueryClient } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import type { Outputs } from "@/components/api/outputs";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { FormDialog } from "@/components/ui/form-dialog";
import { InvitationLink } from "./invitations";
import { Row, Tag } from "./row";
import { useCaller } from "./use-can";
import { useOrganisations, useSwitch } from "./use-organisations";

const MAX_NAME_CHARACTERS = 60;

export function Organisations(): ReactNode {
  const [organisations, switching, caller] = [useOrganisations(), useSwitch(), useCaller()];
  return (
    <div className="grid grid-cols-1 gap-4">
      {switching.error && <Notice tone="bad">{explain(switching.error)}</Notice>}
      <Loaded query={organisations} what="your organisations" rows={1}>
        {({ items }) => (
          <ul aria-label="Your organisations" className="panel divide-y">
            {items.map(({ id, name, role, current }) => (
              <Row
                key={id}
                title={
                  <>
                    <span className="min-w-0">{name}</span> <Tag>{role}</Tag> {current && <Tag>in use</Tag>}
                  </>
                }
                note={<Code text={id} />}
              >
                {current && role === "owner" && <Rename name={name} />}
                {!current && (
                  <Button aria-label={`Switch to ${name}`} onClick={() => switching.mutate(id)}>
                    Switch
                  </Button>
                )}
              </Row>
            ))}
          </ul>
        )}
      </Loaded>
      <div className="flex flex-wrap items-center justify-between gap-3">
        <p className="grow basis-64 text-sm text-muted">
          Each has its own members, projects and runs, and sees nothing of the others.
        </p>
        {caller?.runsInstallation && <NewOrganisation />}
      </div>
    </div>
  );
}

function useRefresh(): () => void {
  const [trpc, cache] = [useTRPC(), useQueryClient()];
  return () => void cache.invalidateQueries(trpc.organisations.pathFilter());
}

function Rename({ name }: { name: string }): ReactNode {
  const [client, refresh] = [useTRPCClient(), useRefresh()];
  return (
    <FormDialog
      trigger={<Button>Rename</Button>}
      title={`Rename ${name}`}
      lead="Its id, its links and its tokens stay as they are."
      action="Save"
      send={(form) => client.organisations.rename.mutate({ name: String(form.get("name")) }).then(refresh)}
    >
      <Field label="Name" name="name" defaultValue={name} maxLength={MAX_NAME_CHARACTERS} required />
    </FormDialog>
  );
}

function NewOrganisation(): ReactNode {
  const [client, refresh] = [useTRPCClient(), useRefresh()];
  const send = (form: FormData): Promise<Outputs["organisations"]["create"]> =>
    client.organisations.create
      .mutate({ name: String(form.get("name")), owner: String(form.get("owner")) || undefined })
      .finally(refresh);
  return (
    <FormDialog
      trigger={<Button icon={<Plus />}>New organisation</Button>}
      title="New organisation"
      lead="Its runs use this server's workers and model keys."
      action="Create"
      send={send}
      show={({ name, invitation }) =>
        invitation ? <InvitationLink invitation={invitation} /> : <Notice tone="good">You own {name}.</Notice>
      }
    >
      <Field label="Name" name="name" autoComplete="off" maxLength={MAX_NAME_CHARACTERS} required />
      <Field
        label="Owner's e-mail (optional)"
        name="owner"
        type="email"
        autoComplete="off"
        hint="Invites someone to own it in your place."
      />
    </FormDialog>
  );
}
