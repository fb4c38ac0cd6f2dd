import { useEffect, useState, type ReactNode } from "react";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { goToProvider, readMethods, type Methods } from "./requests";

const REFUSALS = new Map([
  ["not_invited", "Nobody has invited that address. Ask an owner for an invitation."],
  ["email_not_verified", "The provider has not verified that address. Verify it there, and try again."],
  ["email_not_found", "The provider gave no e-mail address. Ask its administrator to release one to Belay."],
  [
    "account_not_linked",
    "That address has a password here. Sign in with it, then connect the provider in the account menu.",
  ],
  ["email_does_not_match", "The provider's account has another address than yours, so it was not connected."],
  ["access_denied", "The sign-in was cancelled or refused at the provider."],
]);

/** Anyone can write the code into a link, so it is never shown as it came. */
export function explainRefusal(code: string): string {
  return REFUSALS.get(code) ?? "The sign-in through the provider did not finish. Try again.";
}

/** Undefined until they are known. Without them a page offers the password alone. */
export function useMethods(): Methods | undefined {
  const [methods, setMethods] = useState<Methods>();
  useEffect(() => void readMethods().then(setMethods, () => setMethods(undefined)), []);
  return methods;
}

/** Above a form that takes a password. */
export function ProviderButton({ next }: { next(): string }): ReactNode {
  const name = useMethods()?.oidc;
  const [error, setError] = useState<unknown>();
  if (!name) return null;
  return (
    <div className="mb-4 grid gap-4">
      <Button className="sm:h-9" onClick={() => goToProvider(next()).catch(setError)}>
        Continue with {name}
      </Button>
      {error !== undefined && <Notice tone="bad">{explain(error)}</Notice>}
      <p className="flex items-center gap-3 text-xs text-muted before:grow before:border-t after:grow after:border-t">
        or
      </p>
    </div>
  );
}
