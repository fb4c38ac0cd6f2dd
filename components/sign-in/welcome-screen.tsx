"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Doorway } from "@/components/ui/doorway";
import { AccountForm } from "./account-form";
import { NewAccountFields } from "./new-account-fields";
import { createFirstOwner, signIn } from "./requests";

export function WelcomeScreen(): ReactNode {
  const token = useSearchParams().get("token") ?? "";
  const send = async (form: FormData): Promise<void> => {
    await createFirstOwner(token, form);
    // The link is spent by now, so only the sign-in page can try again.
    const signedIn = await signIn(form).then(
      () => true,
      () => false,
    );
    location.replace(signedIn ? "/" : "/sign-in");
  };
  return (
    <Doorway title="Welcome to Belay" lead="Create the owner's account." footer="This link works once.">
      <AccountForm action="Create account" send={send}>
        <NewAccountFields />
      </AccountForm>
    </Doorway>
  );
}
