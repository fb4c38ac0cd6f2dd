"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Doorway } from "@/components/ui/doorway";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Code } from "@/components/ui/text";
import { AccountForm } from "./account-form";
import { nextPage } from "./next-page";
import { explainRefusal, ProviderButton } from "./provider";
import { signIn } from "./requests";

export function SignInScreen(): ReactNode {
  const query = useSearchParams();
  const refusal = query.get("error");
  const next = (): string => nextPage(query.get("next"), location.origin);
  const send = async (form: FormData): Promise<void> => {
    await signIn(form);
    location.replace(next());
  };
  const footer = (
    <>
      No account yet? An owner can invite you, and <Code text="belay up" className="text-ink" /> prints a one-time link
      for the first owner.
    </>
  );
  return (
    <Doorway title="Sign in to Belay" lead="A contract goes in, a verified receipt comes out." footer={footer}>
      <ProviderButton next={() => next().slice(location.origin.length)} />
      <AccountForm action="Sign in" send={send}>
        {refusal && <Notice tone="warn">{explainRefusal(refusal)}</Notice>}
        {query.get("link") === "spent" && (
          <Notice tone="warn">
            That link was already used or replaced. Sign in, or open the link that Belay printed last.
          </Notice>
        )}
        <Field label="E-mail" name="email" type="email" autoComplete="username" required />
        <Field label="Password" name="password" type="password" autoComplete="current-password" required />
      </AccountForm>
    </Doorway>
  );
}
