"use client";

import { useSearchParams } from "next/navigation";
import { useEffect, useState, type ReactNode } from "react";
import { startAfresh } from "@/components/access/use-organisations";
import { explain } from "@/components/api/failure";
import { ButtonLink } from "@/components/ui/button";
import { Doorway } from "@/components/ui/doorway";
import { Notice } from "@/components/ui/notice";
import { Loading } from "@/components/ui/states";
import { AccountForm } from "./account-form";
import { NewAccountFields } from "./new-account-fields";
import { ProviderButton } from "./provider";
import { join, readInvitation, signIn, type OpenInvitation } from "./requests";

export function JoinScreen(): ReactNode {
  const token = useSearchParams().get("token") ?? "";
  const [{ invitation, error }, setRead] = useState<{ invitation?: OpenInvitation; error?: unknown }>({});
  useEffect(() => {
    readInvitation(token).then(
      (read) => setRead({ invitation: read }),
      (refusal: unknown) => setRead({ error: refusal }),
    );
  }, [token]);

  if (invitation) {
    const { organisation, invitedBy, role } = invitation;
    return (
      <Doorway
        title={`Join ${organisation}`}
        lead={`${invitedBy} invites you as ${role}.`}
        footer="This link works once."
      >
        <Accepting token={token} invitation={invitation} />
      </Doorway>
    );
  }
  return (
    <Doorway title="An invitation to Belay" lead="A contract goes in, a verified receipt comes out.">
      {error === undefined ? (
        <Loading what="the invitation" rows={1} />
      ) : (
        <div className="grid gap-4">
          <Notice tone="warn">{explain(error)}</Notice>
          <ButtonLink href="/sign-in">Sign in</ButtonLink>
        </div>
      )}
    </Doorway>
  );
}

function Accepting({
  token,
  invitation: { account, email },
}: {
  token: string;
  invitation: OpenInvitation;
}): ReactNode {
  const send = async (form: FormData): Promise<void> => {
    await join(token, form);
    // The link is spent by now. If this fails, the start page leads to the sign-in.
    if (account === "none") await signIn(form).catch(() => {});
    startAfresh();
  };
  switch (account) {
    case "none":
      return (
        <>
          <ProviderButton next={() => "/"} />
          <AccountForm action="Create account" send={send}>
            <NewAccountFields email={email} />
          </AccountForm>
        </>
      );
    case "signed_in":
      return (
        <AccountForm action="Join" send={send}>
          <p className="text-sm">You are signed in as {email}.</p>
        </AccountForm>
      );
    case "signed_out":
      return (
        <div className="grid gap-4">
          <p className="text-sm">{email} already has an account. Sign in with it to accept.</p>
          <ButtonLink href={`/sign-in?next=${encodeURIComponent(`/join?token=${token}`)}`} variant="primary">
            Sign in
          </ButtonLink>
        </div>
      );
  }
}
