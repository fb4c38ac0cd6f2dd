import { once } from "node:events";
import { connect } from "node:net";
import { oneLine } from "@/server/base/visible";
import type { Settings } from "@/server/machine/settings";
import { problemOf } from "@/server/outbound/send";
import { mailServerOf, type MailServer } from "../mail-server";
import { noticeOf } from "../notice";
import type { Letter, Outcome } from "./letter";

const MAX_SUBJECT_CHARACTERS = 150;

/** One mail in plain text to all recipients. */
export async function sendEmail(settings: Settings, recipients: string[], letter: Letter): Promise<Outcome> {
  const setting = mailServerOf(settings);
  if (!setting.ok) return { kind: "retry", detail: setting.problem };
  const limit = AbortSignal.timeout(letter.timeoutMs);
  try {
    return await handOver(setting.server, recipients, letter, AbortSignal.any([letter.stop, limit]));
  } catch (error) {
    letter.stop.throwIfAborted();
    const { responseCode: code, command } = error as { responseCode?: number; command?: string };
    const problem = limit.aborted ? `it did not finish in ${letter.timeoutMs / 1000} s` : problemOf(error);
    // A refused login or sender is the operator's to mend, and the mail can wait for that.
    const isLasting = code !== undefined && code >= 500 && code !== 530 && ["RCPT TO", "DATA"].includes(command ?? "");
    return { kind: isLasting ? "refused" : "retry", code, detail: `The mail server did not take it: ${problem}` };
  }
}

async function handOver(server: MailServer, to: string[], letter: Letter, signal: AbortSignal): Promise<Outcome> {
  const { createTransport } = await import("nodemailer");
  const { host, port, tls, auth, from } = server;
  // A socket of our own, so that the signal ends the whole exchange.
  const connection = connect({ host, port, signal }).on("error", () => {});
  try {
    await once(connection, "connect");
    letter.requireInTime();
    const security = { secure: tls === "at_once", requireTLS: tls === "required", ignoreTLS: tls === "none" };
    const { response, rejected } = await createTransport({ connection, host, port, auth, ...security }).sendMail({
      from,
      to,
      messageId: `<${letter.id}@${from.replace(/^.*@|[^\w.-]/g, "")}>`,
      headers: { "Auto-Submitted": "auto-generated" },
      ...wordsOf(letter),
    });
    const refused = rejected.length > 0 ? ` It refused ${rejected.join(", ")}.` : "";
    return { kind: "delivered", code: Number.parseInt(response, 10) || undefined, detail: response + refused };
  } finally {
    connection.destroy();
  }
}

function wordsOf({ message, url }: Letter): { subject: string; text: string } {
  const { headline, facts, action } = noticeOf(message);
  const run = facts.find(([label]) => label === "Run");
  const lines = facts.map(([label, text]) => `${label}: ${text}`);
  return {
    subject: oneLine(`[Belay] ${headline}${run ? ` (${run[1]})` : ""}`, MAX_SUBJECT_CHARACTERS),
    text: `${[`${headline}.`, lines.join("\n"), ...(url ? [`${action}:\n${url}`] : [])].join("\n\n")}\n`,
  };
}
