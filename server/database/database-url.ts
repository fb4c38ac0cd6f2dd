import { BelayError, codeOf, messageOf } from "@/server/base/errors";

const FORM = "postgresql://USER:PASSWORD@HOST:5432/DATABASE";

/** Checks DATABASE_URL, and names its server and database in a way that is safe to print. */
export function describeDatabaseUrl(text: string): string {
  const url = parse(text);
  if (!url || !/^postgres(ql)?:\/\//.test(text) || hasBrokenPassword(url)) {
    throw new BelayError(
      "setup",
      `DATABASE_URL is not a Postgres URL. Write it as ${FORM}, with special characters percent-encoded.`,
    );
  }
  if ((url.searchParams.get("schema") ?? "public") !== "public") {
    throw new BelayError("setup", "DATABASE_URL names a schema, but Belay uses public. Give it a database of its own.");
  }
  return `${url.searchParams.get("host") ?? url.host}${url.pathname}`;
}

export function explainConnectionFailure(error: unknown, place: string): BelayError {
  const explain = (message: string): BelayError => new BelayError("setup", message, { cause: error });
  const code = codeOf(error);
  const cause = messageOf(error).replaceAll("\n", " ");
  if (code === "3D000") return explain(`The database ${place} does not exist. Create it, or correct DATABASE_URL.`);
  if (code?.startsWith("28") || cause.startsWith("SASL")) {
    return explain(
      `Postgres at ${place} refused the sign-in (${cause}). Correct the user and password in DATABASE_URL.`,
    );
  }
  return explain(
    `Cannot reach Postgres at ${place} (${cause}). Start it, correct DATABASE_URL, or unset that to use the embedded database.`,
  );
}

function parse(text: string): URL | undefined {
  // A socket's URL may have a user and no host, which `pg` accepts and URL does not.
  const candidate = [text, text.replace("@/", "@localhost/")].find((each) => URL.canParse(each));
  return candidate ? new URL(candidate) : undefined;
}

/** An unescaped `/`, `?` or `#` ends the host early, and leaves the rest of the password where it would be shown. */
function hasBrokenPassword(url: URL): boolean {
  return `${url.pathname}${url.search}${url.hash}`.includes("@");
}
