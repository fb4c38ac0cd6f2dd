import { useInfiniteQuery, useQueryClient } from "@tanstack/react-query";
import { UserMinus, Users } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { MoreButton } from "@/components/ui/more-button";
import { Facts, Section } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { TimeAgo } from "@/components/ui/time";
import type { MemberView } from "@/server/api/routers/members";
import { ROLE_WORDS } from "@/server/base/roles";
import { FormDialog } from "@/components/ui/form-dialog";
import { RoleField } from "./role-field";
import { Row, Tag } from "./row";
import { useCaller } from "./use-can";
import { startAfresh } from "./use-organisations";

export function MemberList(): ReactNode {
  const members = useInfiniteQuery(
    useTRPC().members.list.infiniteQueryOptions({}, { getNextPageParam: ({ nextCursor }) => nextCursor }),
  );
  const items = members.data?.pages.flatMap((page) => page.items) ?? [];
  return (
    <div className="grid grid-cols-1 gap-8">
      <div>
        <Loaded query={members} what="the members" rows={3}>
          {() =>
            items.length === 0 ? (
              <Empty icon={Users} title="No members yet">
                Invite someone, and pass the link on.
              </Empty>
            ) : (
              <ul aria-label="Members" className="panel divide-y">
                {items.map((member) => (
                  <MemberRow key={member.id} member={member} />
                ))}
              </ul>
            )
          }
        </Loaded>
        <MoreButton query={members}>Show more members</MoreButton>
      </div>
      <Section title="Roles">
        <Facts rows={ROLE_WORDS} />
      </Section>
    </div>
  );
}

function MemberRow({ member }: { member: MemberView }): ReactNode {
  const [client, cache, caller] = [useTRPCClient(), useQueryClient(), useCaller()];
  const { id, name, email, joinedAt } = member;
  const [role, setRole] = useState(member.role);
  const isSelf = caller?.actor.id === member.userId;
  const title = (
    <>
      <span className="min-w-0">{name}</span> <Tag>{member.role}</Tag> {isSelf && <Tag>you</Tag>}
    </>
  );
  const note = (
    <>
      {email}, joined <TimeAgo at={joinedAt} />
    </>
  );
  return (
    <Row title={title} note={note}>
      {caller?.role === "owner" && (
        <FormDialog
          trigger={
            <Button aria-label={`Change role of ${name}`} onClick={() => setRole(member.role)}>
              Change role
            </Button>
          }
          title={`The role of ${name}`}
          lead="It holds at once, and for their tokens too."
          action="Save"
          send={() => client.members.setRole.mutate({ id, role }).then(() => void cache.invalidateQueries())}
        >
          <RoleField value={role} onChange={setRole} />
        </FormDialog>
      )}
      {isSelf ? (
        <Confirm
          trigger={<Button variant="quiet" aria-label="Leave" title="Leave" icon={<UserMinus />} />}
          title="Leave this organisation?"
          lead="Your tokens in it are revoked. If it is your only one, your account goes too."
          action="Leave"
          onConfirm={() => client.members.leave.mutate().then(startAfresh)}
        />
      ) : (
        caller?.role === "owner" && (
          <Confirm
            trigger={<Button variant="quiet" aria-label={`Remove ${name}`} title="Remove" icon={<UserMinus />} />}
            title={`Remove ${name}?`}
            lead="They lose access at once, and their tokens are revoked. Their runs and reviews stay."
            action="Remove"
            onConfirm={() => client.members.remove.mutate({ id }).then(() => cache.invalidateQueries())}
          />
        )
      )}
    </Row>
  );
}
