import { useInfiniteQuery, useQueryClient } from "@tanstack/react-query";
import { MailPlus, TimerOff, UserPlus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Field } from "@/components/ui/field";
import { MoreButton } from "@/components/ui/more-button";
import { ShownOnce } from "@/components/ui/shown-once";
import { Empty, Loaded } from "@/components/ui/states";
import { TimeAgo } from "@/components/ui/time";
import type { InvitationView, NewInvitation } from "@/server/api/routers/invitations";
import type { Role } from "@/server/base/roles";
import { FormDialog } from "@/components/ui/form-dialog";
import { RoleField } from "./role-field";
import { Row, Tag } from "./row";

export function Invite(): ReactNode {
  const [trpc, client, cache] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const [role, setRole] = useState<Role>("reviewer");
  const send = (form: FormData): Promise<NewInvitation> =>
    client.invitations.create
      .mutate({ email: String(form.get("email")), role })
      .finally(() => void cache.invalidateQueries(trpc.invitations.pathFilter()));
  return (
    <FormDialog
      trigger={
        <Button variant="primary" icon={<UserPlus />}>
          Invite
        </Button>
      }
      title="Invite someone"
      lead="You get a link to pass on. Belay sends no mail for it."
      action="Make the link"
      send={send}
      show={(invitation) => <InvitationLink invitation={invitation} />}
    >
      <Field label="E-mail" name="email" type="email" autoComplete="off" required />
      <RoleField value={role} onChange={setRole} />
    </FormDialog>
  );
}

export function InvitationLink({ invitation }: { invitation: NewInvitation }): ReactNode {
  const { path, email, role, expiresAt } = invitation;
  return (
    <ShownOnce label="Invitation link" value={location.origin + path}>
      With it, {email} joins as {role}. It is shown only now, works once, and expires <TimeAgo at={expiresAt} ahead />
    </ShownOnce>
  );
}

export function Invitations(): ReactNode {
  const invitations = useInfiniteQuery(
    useTRPC().invitations.list.infiniteQueryOptions({}, { getNextPageParam: ({ nextCursor }) => nextCursor }),
  );
  const items = invitations.data?.pages.flatMap((page) => page.items) ?? [];
  return (
    <>
      <Loaded query={invitations} what="the invitations" rows={2}>
        {() =>
          items.length === 0 ? (
            <Empty icon={MailPlus} title="No open invitations">
              Invite someone, and they are listed here until they join.
            </Empty>
          ) : (
            <ul aria-label="Invitations" className="panel divide-y">
              {items.map((invitation) => (
                <InvitationRow key={invitation.id} invitation={invitation} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={invitations}>Show older invitations</MoreButton>
    </>
  );
}

function InvitationRow({ invitation }: { invitation: InvitationView }): ReactNode {
  const [trpc, client, cache] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const { id, email, role, invitedBy, expiresAt, expired } = invitation;
  const withdraw = (): Promise<unknown> =>
    client.invitations.withdraw.mutate({ id }).finally(() => cache.invalidateQueries(trpc.invitations.pathFilter()));
  const title = (
    <>
      <span className="min-w-0">{email}</span> <Tag>{role}</Tag>
      {expired && <Badge label="Expired" tone="warn" icon={TimerOff} />}
    </>
  );
  const note = (
    <>
      Invited by {invitedBy}, {expired ? "expired" : "expires"} <TimeAgo at={expiresAt} ahead={!expired} />
    </>
  );
  return (
    <Row title={title} note={note}>
      <Confirm
        trigger={<Button aria-label={`Withdraw ${email}`}>Withdraw</Button>}
        title={`Withdraw the invitation to ${email}?`}
        lead="Its link stops working. You can invite them again."
        action="Withdraw"
        onConfirm={withdraw}
      />
    </Row>
  );
}
