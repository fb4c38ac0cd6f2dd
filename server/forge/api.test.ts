import { describe, expect, it } from "vitest";
import { closedPort } from "@/server/machine/testing/processes";
import { serve } from "@/server/outbound/testing/serve";
import { isAddressOf, readAddress } from "./address";
import { CLIENTS } from "./clients";
import { waitBeforeRetry } from "./errors";
import { apiRootOf } from "./github/client";
import { parseEvent } from "./webhooks";

const TOKEN = "a-token-for-the-test";
// The forge's clock is years off, which must change no wait.
const NOW = { date: "Sun, 09 Sep 2001 01:46:40 GMT" };
const IN_90_S = String(1_000_000_090);

const clientAt = (kind, { url, host }, allowHosts = [host]) =>
  CLIENTS[kind]({ url, repository: "acme/shop", token: TOKEN, way: { env: {}, allowHosts } });
const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );
const comment = (forge) => failureOf(forge.comment({ kind: "issue", number: 1 }, "Hello."));

describe("a forge that says no", () => {
  const limited = (retryAfterMs) => ({ retry: true, isRateLimit: true, retryAfterMs, mayHaveArrived: false });
  const lasting = { retry: false, isRateLimit: false };
  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": IN_90_S };

  it.each([
    ["github", "a spent quota", 403, spent, "", limited(90_000)],
    ["github", "Retry-After before the reset", 429, { ...spent, "retry-after": "7" }, "", limited(7000)],
    [
      "github",
      "a secondary limit with no header",
      403,
      {},
      "You have exceeded a secondary rate limit.",
      limited(60_000),
    ],
    ["github", "a missing right", 403, { ...spent, "x-ratelimit-remaining": "12" }, "Not accessible", lasting],
    ["gitlab", "Retry-After", 429, { "retry-after": "30", "ratelimit-reset": IN_90_S }, "", limited(30_000)],
    ["gitlab", "RateLimit-Reset", 429, { "ratelimit-reset": IN_90_S }, "", limited(90_000)],
    ["gitlab", "an endpoint's own limit", 429, {}, "", limited(60_000)],
    ["gitlab", "a missing right", 403, {}, "403 Forbidden", lasting],
    ["gitea", "a proxy's date", 429, { "retry-after": "Sun, 09 Sep 2001 01:47:00 GMT" }, "", limited(20_000)],
    [
      "gitea",
      "maintenance",
      503,
      { "retry-after": "120" },
      "",
      { retry: true, isRateLimit: false, retryAfterMs: 120_000 },
    ],
    ["github", "a bad gateway", 502, {}, "", { retry: true, mayHaveArrived: true }],
    [
      "github",
      "a repository that moved",
      307,
      { location: "/elsewhere" },
      "",
      { ...lasting, message: expect.stringContaining("moved") },
    ],
    [
      "gitea",
      "a page that is no API",
      200,
      {},
      "",
      { ...lasting, message: expect.stringContaining("kind and address") },
    ],
  ])("%s: %s", async (kind, _name, status, headers, message, expected) => {
    const server = await serve((_request, response) =>
      response.writeHead(status, { ...NOW, ...headers }).end(JSON.stringify({ message })),
    );
    expect(await comment(clientAt(kind, server))).toMatchObject(expected);
    expect(server.seen).toHaveLength(1);
  });

  it("tells a request that never left from one whose answer was lost", async () => {
    const host = `127.0.0.1:${await closedPort()}`;
    expect(await comment(clientAt("gitea", { url: `http://${host}`, host }))).toMatchObject({
      retry: true,
      mayHaveArrived: false,
    });
    const server = await serve((_request, response) => response.destroy());
    expect(await comment(clientAt("gitea", server))).toMatchObject({ retry: true, mayHaveArrived: true });
  });

  it("asks no private host that the operator has not listed", async () => {
    const server = await serve((_request, response) => response.end());
    expect(await comment(clientAt("gitea", server, []))).toMatchObject({
      retry: false,
      message: expect.stringContaining("BELAY_ALLOW_HOSTS"),
    });
    expect(server.seen).toEqual([]);
  });

  it("takes the token out of what the forge echoes", async () => {
    const server = await serve(({ headers }, response) =>
      response.writeHead(400).end(JSON.stringify({ message: headers.authorization })),
    );
    expect((await comment(clientAt("gitlab", server))).message).toContain("(Bearer [secret])");
  });

  it("waits at least as long as it is asked to, and longer each time", () => {
    expect([1, 2, 3, 50].map((failures) => waitBeforeRetry({}, failures) / 1000)).toEqual([1, 2, 4, 900]);
    expect([1, 2, 3].map((failures) => waitBeforeRetry({ retryAfterMs: 60_000 }, failures) / 1000)).toEqual([
      60, 120, 240,
    ]);
    expect(waitBeforeRetry({ retryAfterMs: 3_000_000 }, 1)).toBe(3_000_000);
  });
});

it.each([
  ["github", { state: "DISMISSED" }, "conversation"],
  ["gitea", { state: "REQUEST_CHANGES", dismissed: true }, "conversation"],
  ["gitea", { state: "REQUEST_CHANGES", dismissed: false }, "review"],
])("on %s, the review %j counts as %s", async (forge, review, kind) => {
  const reviews = [{ id: 1, body: "Looks good.", comments_count: 0, ...review }];
  const server = await serve(({ url }, response) =>
    response.end(JSON.stringify(url.includes("/reviews") ? reviews : [])),
  );
  expect(await clientAt(forge, server).reviewComments(1)).toMatchObject([{ kind }]);
});

describe("a repository's address", () => {
  it.each([
    ["github", " https://GitHub.com/acme/shop.git/ ", "https://github.com", "acme/shop"],
    ["gitlab", "https://gitlab.com/acme/web/shop/-/tree/main?ref_type=heads", "https://gitlab.com", "acme/web/shop"],
    ["gitea", "https://example.test:3000/git/acme/shop#readme", "https://example.test:3000/git", "acme/shop"],
  ])("is read as %s writes it", (kind, written, url, repository) => {
    expect(readAddress(kind, written)).toEqual({ url, repository });
  });

  it.each([
    "git@github.com:acme/shop.git",
    "https://github.com/acme",
    "https://github.com/acme/shop/pull/1",
    "https://u:p@github.com/acme/shop",
  ])("%s is refused", (written) => expect(() => readAddress("github", written)).toThrow(/^url: must/));

  it("gets a token only where it is the connected one", () => {
    const address = readAddress("gitlab", "https://example.test/lab/acme/shop", "https://example.test/lab/");
    const paths = [
      "/lab/Acme/shop.git",
      "/lab/acme/shop/",
      "/lab/acme/shop2",
      "/lab/acme/shop/../other",
      ":444/lab/acme/shop",
      "\\@other.test/lab/acme/shop",
    ];
    expect(paths.map((path) => isAddressOf(address, `https://example.test${path}`))).toEqual([
      true,
      true,
      false,
      false,
      false,
      false,
    ]);
  });

  it("leads to GitHub's API", () => {
    expect(["https://github.com", "https://acme.ghe.com", "https://git.example.test"].map(apiRootOf)).toEqual([
      "https://api.github.com",
      "https://api.acme.ghe.com",
      "https://git.example.test/api/v3",
    ]);
  });
});

describe("a webhook's body", () => {
  const parse = (event, body) =>
    parseEvent("github", { headers: { "x-github-event": event }, body: Buffer.from(body) });
  const source = { sender: { login: "reviewer" }, repository: { full_name: "acme/shop" } };

  it("may be a form, and a ping or a tag is no event", () => {
    const push = { ...source, ref: "refs/heads/main", after: "a".repeat(40) };
    expect(parse("push", new URLSearchParams({ payload: JSON.stringify(push) }).toString())).toMatchObject({
      type: "push",
      branch: "main",
    });
    expect(parse("push", JSON.stringify({ ...push, ref: "refs/tags/v1" }))).toBeUndefined();
    expect(parse("ping", "{}")).toBeUndefined();
  });

  it("names no branch for a failed build of a fork", () => {
    const run = {
      conclusion: "failure",
      head_sha: "a".repeat(40),
      head_branch: "main",
      head_repository: { full_name: "other/shop" },
    };
    expect(parse("workflow_run", JSON.stringify({ ...source, action: "completed", workflow_run: run }))).toMatchObject({
      branch: null,
    });
  });

  it.each([
    ["{", "not JSON"],
    ["null", "the body is missing"],
    ['{"action":"labeled","issue":{}}', "issue.number is missing"],
  ])("%s is bad input", (body, words) => expect(() => parse("issues", body)).toThrow(words));
});
