"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Doorway } from "@/components/ui/doorway";
import { Field } from "@/components/ui/field";
import { AccountForm } from "./account-form";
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
        <Field
          label="Name"
          name="name"
          autoComplete="name"
          maxLength={100}
          hint="Shown on what you approve and accept."
          required
        />
        <Field label="E-mail" name="email" type="email" autoComplete="username" required />
        <Field
          label="Password"
          name="password"
          type="password"
          autoComplete="new-password"
          minLength={8}
          hint="At least 8 characters."
          required
        />
      </AccountForm>
    </Doorway>
  );
}
