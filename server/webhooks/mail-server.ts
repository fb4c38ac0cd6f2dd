import { unescape } from "node:querystring";
import type { Settings } from "@/server/machine/settings";
import { isLoopbackName, withoutBrackets } from "@/server/outbound/host-rules";

export interface MailServer {
  host: string;
  port: number;
  /** `optional` is plain text, unless the server offers STARTTLS. */
  tls: "at_once" | "required" | "optional" | "none";
  auth: { user: string; pass: string } | undefined;
  from: string;
}

const FORM = "smtp://USER:PASSWORD@HOST:587 or smtps://USER:PASSWORD@HOST:465";

/** The operator names it, so it needs no place in BELAY_ALLOW_HOSTS. */
export function mailServerOf({ env }: Settings): { ok: true; server: MailServer } | { ok: false; problem: string } {
  const url = URL.parse(env.BELAY_SMTP_URL?.trim() ?? "");
  if (!url?.hostname || !["smtp:", "smtps:"].includes(url.protocol)) {
    return { ok: false, problem: `Belay has no mail server. The operator sets BELAY_SMTP_URL to ${FORM}.` };
  }
  const from = env.BELAY_SMTP_FROM?.trim() ?? "";
  if (!/^[^\r\n@]+@[^\r\n@]+$/.test(from)) {
    return { ok: false, problem: "Belay has no sender for its mail. The operator sets BELAY_SMTP_FROM to an address." };
  }
  const auth = url.username ? { user: unescape(url.username), pass: unescape(url.password) } : undefined;
  const isSecure = url.protocol === "smtps:";
  // A relay on this machine seldom has a certificate that could be checked, and a password never crosses a network bare.
  const tls = isSecure ? "at_once" : isLoopbackName(url.hostname) ? "none" : auth ? "required" : "optional";
  const port = Number(url.port) || (isSecure ? 465 : 587);
  return { ok: true, server: { host: withoutBrackets(url.hostname), port, tls, auth, from } };
}
