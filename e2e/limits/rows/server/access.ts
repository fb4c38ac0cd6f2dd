import { inside, padded, page, refused, row, seenBy, slow, x } from "../../row";
import { finishedRun } from "../../seeds";
import { body, count, listed, posts } from "./common";

const rate = (what, name) =>
  row(
    `${what}, in a minute`,
    `api/http/rate-limits#LIMITS.${name}.usual`,
    "",
    "429, with `Retry-After`",
    slow(async (n) => {
      const limits = (await import("@/server/api/http/rate-limits")).rateLimitsOf({ env: {} });
      for (let sent = 0; sent < n; sent++) await limits(name, "someone", { setHeader() {} });
    }),
  );

const account = (fields) =>
  slow(async (n) => (await import("@/server/auth/accounts")).newAccountSchema.partial().safeParse(fields(n)));

export const ACCESS_ROWS = page("access", "Access", [
  rate("Calls by one person or token (`BELAY_RATE_CALLS`)", "calls"),
  rate("Those that are not a GET (`BELAY_RATE_POSTS`)", "posts"),
  rate("Tries to sign in or join from one address (`BELAY_RATE_SIGN_INS`)", "signIns"),
  rate("Webhooks and forge events from one address (`BELAY_RATE_HOOKS`)", "hooks"),
  refused(
    "An organisation's name",
    60,
    "characters",
    posts("organisations.create", (n) => ({ name: x(n) })),
  ),
  refused(
    "Organisations",
    "auth/organisations#MAX_ORGANISATIONS",
    "",
    count("organisations.create", (n) => ({ name: `o${n}` }), listed("organisations.list")),
  ),
  refused(
    "Invitations of an organisation",
    "auth/invitations#MAX_INVITATIONS",
    "",
    count(
      "invitations.create",
      (n) => ({ email: `reviewer${n}@example.test`, role: "viewer" }),
      listed("invitations.list"),
    ),
  ),
  refused(
    "A token's name",
    100,
    "characters",
    posts("tokens.create", (n) => ({ name: x(n) })),
  ),
  refused(
    "Live tokens of one maker",
    "auth/tokens#MAX_LIVE_TOKENS",
    "",
    count("tokens.create", (n) => ({ name: `t${n}` }), listed("tokens.list")),
  ),
  refused(
    "A password, which needs 8 at least",
    128,
    "characters",
    account((n) => ({ password: x(n) })),
  ),
  refused(
    "A person's name",
    100,
    "characters",
    account((n) => ({ name: x(n) })),
  ),
  row("A request to `/api/auth/`", "api/http/auth-routes#MAX_BODY_BYTES", "bytes", "413", body("/api/auth/invitation")),
  row(
    "A sign-in, since its use last renewed it",
    "auth/sign-in#SIGN_IN_DAYS",
    "days",
    "It ends",
    inside(async (n, world) => {
      const { createAccount, hashOf } = await import("@/server/auth/accounts");
      const { openSignIn } = await import("@/server/auth/sign-in");
      const { database } = world.journal;
      const login = { email: `away${n}@example.test`, password: "a long password" };
      const { id } = await createAccount(database.prisma, {
        ...login,
        name: "a",
        passwordHash: await hashOf(login.password),
      });
      const { organisationId } = await finishedRun(world);
      await database.prisma.member.create({ data: { id, userId: id, organisationId, role: "viewer" } });
      const { handle, callerOf } = await openSignIn(database, "http://localhost");
      const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(login) };
      const { headers } = await handle(new Request("http://localhost/api/auth/sign-in/email", init));
      await world.pool.query("UPDATE sessions SET expires_at = expires_at - $2::interval WHERE user_id = $1", [
        id,
        `${24 * n} hours -1 minute`,
      ]);
      return (await callerOf(new Headers({ cookie: headers.get("set-cookie").split(";")[0] }))) !== undefined;
    }),
  ),
  row(
    "An invitation",
    "auth/invitations#INVITATION_DAYS",
    "days",
    "It no longer works",
    seenBy("e2e/access.test.ts", "replaced, withdrawn or overdue"),
  ),
  refused(
    "An e-mail address",
    254,
    "characters",
    slow(async (n) => (await import("@/server/auth/accounts")).emailAddress.safeParse(padded("", n, "@example.test"))),
  ),
]);
