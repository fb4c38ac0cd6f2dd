import { UNREACHABLE } from "@/components/api/failure";

export async function signIn(form: FormData): Promise<void> {
  await post("sign-in/email", { email: form.get("email"), password: form.get("password") });
}

export async function createFirstOwner(token: string, form: FormData): Promise<void> {
  await post("first-owner", { ...Object.fromEntries(form), token });
}

export async function signOut(): Promise<void> {
  await post("sign-out", {});
  location.assign("/sign-in");
}

async function post(route: string, body: object): Promise<void> {
  const response = await fetch(`/api/auth/${route}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  }).catch((cause: unknown) => {
    throw new Error(UNREACHABLE, { cause });
  });
  if (response.ok) return;
  const answer = (await response.json().catch(() => null)) as { message?: string } | null;
  throw new Error(answer?.message ?? `Belay answered with status ${response.status}.`);
}
