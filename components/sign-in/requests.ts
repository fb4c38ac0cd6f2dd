import { UNREACHABLE } from "@/components/api/failure";
import type { Role } from "@/server/base/roles";

export interface OpenInvitation {
  organisation: string;
  email: string;
  role: Role;
  invitedBy: string;
  /** Of the invited address. */
  account: "none" | "signed_out" | "signed_in";
}

export interface Methods {
  /** The name of the single sign-on provider, if there is one. */
  oidc: string | null;
  /** Whether the account that is signed in is joined to it. */
  isLinked: boolean;
}

export async function signIn(form: FormData): Promise<void> {
  await ask("sign-in/email", { email: form.get("email"), password: form.get("password") });
}

export async function createFirstOwner(token: string, form: FormData): Promise<void> {
  await ask("first-owner", { ...Object.fromEntries(form), token });
}

export function readInvitation(token: string): Promise<OpenInvitation> {
  return ask("invitation", { token });
}

export function join(token: string, form: FormData): Promise<{ organisationId: string }> {
  return ask("join", { ...Object.fromEntries(form), token });
}

let isSigningOut = false;

export async function signOut(): Promise<void> {
  isSigningOut = true;
  await ask("sign-out", {}).catch((error: unknown) => {
    isSigningOut = false;
    throw error;
  });
  location.assign("/sign-in");
}

/** Comes back to this page afterwards, unless the person is leaving it and a request was still under way. */
export function signInAgain(): void {
  if (!isSigningOut) location.assign(`/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`);
}

export function readMethods(): Promise<Methods> {
  return ask("methods");
}

/** Leaves for the provider, which sends the person back to the path `next`. */
export async function goToProvider(next: string, link: boolean = false): Promise<void> {
  location.assign((await ask<{ url: string }>("oidc", { next, link })).url);
}

async function ask<Answer>(route: string, body?: object): Promise<Answer> {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/auth/${route}`, post).catch((cause: unknown) => {
    throw new Error(UNREACHABLE, { cause });
  });
  const answer = (await response.json().catch(() => null)) as { message?: string } | null;
  if (response.ok) return answer as Answer;
  throw new Error(answer?.message ?? `Belay answered with status ${response.status}.`);
}
