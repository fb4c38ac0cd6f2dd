import { unescape } from "node:querystring";
import type { ClientConfig } from "pg";
import { namesSecret } from "@/server/contract/kinds/read-back";
import { DATABASE_URL_EXAMPLE, isDatabaseUrl, type SqlCheck } from "@/server/contract/kinds/sql";
import { counted } from "@/server/receipt/figures";
import { isPublicAddress, withoutBrackets } from "@/server/outbound/host-rules";
import { Redactor } from "@/server/secrets/redaction/redactor";
import type { DeclaredContext, Finding } from "./context";
import { fillSecrets } from "./fill-secrets";
import { Concluded } from "./findings";
import type { NoReply } from "./get";
import type { Reach, Passage } from "@/server/outbound/way";
import { type Answer, readBack } from "./read-back";
import { onThread } from "./thread";

export async function checkSql(check: SqlCheck, context: DeclaredContext): Promise<Finding> {
  const { vault } = context;
  const isWholeSecret = !check.url.includes("://");
  const filling = { vault, encode: isWholeSecret ? String : encodeURIComponent };
  // The host may be part of the secret, so it is read first, and only then asked whether it may go there.
  const address = await fillSecrets(check.url, { ...filling, destination: null });
  if (!isDatabaseUrl(address)) throw new Concluded("no_evidence", `Its URL is not like ${DATABASE_URL_EXAMPLE}.`);
  const url = new URL(address);
  await fillSecrets(check.url, { ...filling, destination: url });
  const parts = new Redactor();
  if (namesSecret(check.url)) parts.learn("password", unescape(url.password));
  if (isWholeSecret) parts.learn("host", url.hostname);

  const ask = async (reach: Reach): Promise<Answer> => {
    const way = await reach(url);
    if (way.kind === "refused") return { problem: way.reason, lasting: true };
    if (way.kind === "direct" && way.addresses.length === 0)
      return { problem: "its name does not resolve", lasting: false };
    const input = { login: loginOf(url, way), query: check.query, way };
    const answer = await onThread<{ rows: object[] } | NoReply>("query", input, {
      doing: "The query",
      signal: context.signal,
    });
    if ("problem" in answer) return answer;
    const rows = JSON.stringify(answer.rows, (_, value: unknown) =>
      typeof value === "bigint" ? String(value) : value,
    );
    return { data: answer, shown: `It gave ${counted(answer.rows.length, "row")}: ${rows}` };
  };
  return readBack(check, context, { redact: (text) => parts.redact(vault.redact(text)), ask });
}

/** Of the URL's parameters only `sslmode` is read. Others could name a second host, or a file on this one. */
function loginOf(url: URL, way: Passage): ClientConfig {
  const isPublic = way.kind === "direct" && way.addresses.some(isPublicAddress);
  const mode = url.searchParams.get("sslmode") ?? (isPublic ? "verify-full" : "disable");
  const user = unescape(url.username) || "postgres";
  const host = withoutBrackets(way.target.host);
  return {
    host,
    user,
    password: unescape(url.password),
    database: unescape(url.pathname.slice(1)) || user,
    ssl: mode !== "disable" && { host, rejectUnauthorized: mode !== "no-verify" },
  };
}
