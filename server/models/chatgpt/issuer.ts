import { z } from "zod";
import { BelayError, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { rootCause } from "../failures";
import type { PlanTokens } from "./account";

export const OPENAI_ISSUER = "https://auth.openai.com";
export const RESOURCE = "https://api.openai.com/v1";
export const PLAN_SCOPE = "chatgpt.tokens.use.direct";
const TIMEOUT_MS = 30_000;
const CODE_CHARACTERS = 80;

const endpointsSchema = z.object({
  authorization_endpoint: z.url(),
  token_endpoint: z.url(),
  revocation_endpoint: z.url(),
  jwks_uri: z.url(),
});
export type Endpoints = z.infer<typeof endpointsSchema>;

const grantSchema = z.object({
  access_token: z.string().min(1),
  refresh_token: z.string().min(1).optional(),
  id_token: z.string().optional(),
  expires_in: z.number(),
  scope: z.string().optional(),
});
export type Grant = z.infer<typeof grantSchema>;

/** The issuer said no, and would say so again. */
export class Denied extends BelayError {
  constructor(code: unknown) {
    const said = typeof code === "string" ? ` (${oneLine(code, CODE_CHARACTERS)})` : "";
    super("bad_input", `OpenAI refused the ChatGPT sign-in${said}. Run "belay chatgpt login".`);
  }
}

export function discover(issuer: string): Promise<Endpoints> {
  return ask(`${issuer}/.well-known/openid-configuration`, endpointsSchema);
}

export function requestGrant({ token_endpoint }: Endpoints, form: Record<string, string>): Promise<Grant> {
  return ask(token_endpoint, grantSchema, { ...form, resource: RESOURCE });
}

export function tokensOf(grant: Grant, refresh: string): PlanTokens {
  const expiresAt = Date.now() + grant.expires_in * 1000;
  return { access: grant.access_token, refresh: grant.refresh_token ?? refresh, expiresAt };
}

export async function ask<Answer>(
  url: string,
  schema: z.ZodType<Answer>,
  form?: Record<string, string>,
): Promise<Answer> {
  const failed = (why: string): BelayError =>
    new BelayError("setup", `${new URL(url).origin} did not answer for the ChatGPT sign-in (${why}). Try again.`);
  const response = await fetch(url, {
    ...(form && { method: "POST", body: new URLSearchParams(form) }),
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error: unknown) => {
    throw failed(messageOf(rootCause(error)));
  });
  const json: unknown = await response.json().catch(() => undefined);
  if (form && [400, 401].includes(response.status)) throw new Denied((json as { error?: unknown } | undefined)?.error);
  const answer = schema.safeParse(json);
  if (response.ok && answer.success) return answer.data;
  throw failed(response.ok ? "an answer of another shape" : `HTTP ${response.status}`);
}
