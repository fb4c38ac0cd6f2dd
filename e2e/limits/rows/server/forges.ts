import { z } from "zod";
import { fitTitle } from "@/server/forge/fit";
import { taking } from "../../clock";
import { input, unless } from "../../probes";
import { inside, many, page, quick, refused, row, seenBy, served, x } from "../../row";
import { connection, newProject } from "../../seeds";

const forgeApi = (ask) =>
  served(async (n, { service, host }) => {
    const { apiOf } = await import("@/server/forge/api");
    const manners = { title: "The forge", root: service, headers: {}, pageSize: {}, rateLimitMs() {} };
    const api = apiOf({ token: "token", way: { env: {}, allowHosts: [host] } }, manners);
    return unless(/lists over|is over|did not answer.* in 30 s/, () => ask(api, n));
  });

export const FORGES_ROWS = page("forges", "Forges", [
  ...[
    ["Gitea", "gitea"],
    ["GitHub", "github"],
    ["GitLab", "gitlab"],
  ].map(([name, kind]) =>
    row(
      `The body of a pull request, issue or comment on ${name}`,
      `forge/${kind}/client#BODY_LIMIT`,
      "characters",
      "Cut in the middle, and it says so",
      seenBy("server/forge/conformance.test.ts", "cuts what is too long"),
    ),
  ),
  row(
    "A title on a forge",
    "forge/fit#MAX_TITLE",
    "characters",
    "Cut",
    quick((n) => fitTitle(x(n)) === x(n)),
  ),
  row(
    "A forge's list, in pages of 100 items, or 50 on Gitea",
    "forge/api#MAX_PAGES",
    "pages",
    "The step fails",
    forgeApi((api, n) => api.list(`/pages/${n}`, z.any())),
  ),
  row(
    "One answer of a forge",
    "forge/api#MAX_REPLY_BYTES",
    "bytes",
    "The step fails",
    forgeApi((api, n) => api.get(`/json/${n}`, z.string())),
  ),
  row(
    "The token's issues that are searched for one that Belay may have opened",
    "forge/github/client#ISSUE_PAGES * 100",
    "",
    "Older ones are not seen",
    inside(async (n, { service, host }) => {
      const { githubClient } = await import("@/server/forge/github/client");
      const forge = githubClient({
        url: `${service}/issues/${n}`,
        repository: "a/a",
        token: "token",
        way: { env: {}, allowHosts: [host] },
      });
      return (await forge.findIssue("<1>")) !== undefined;
    }),
  ),
  row(
    "One request to a forge",
    "forge/api#TIMEOUT_MS",
    "ms",
    "It is tried again later",
    forgeApi((api, n) => taking(n, /exchangeVia/, () => api.get("/slow/200", z.any()))),
  ),
  refused(
    "Connections of a project",
    "project/forges#MAX_FORGES",
    "",
    inside(async (n, world) => {
      const { requireRoom } = await import("@/server/forge/manage");
      const { database } = world.journal;
      const project = await newProject(world, `forges ${n}`);
      await database.prisma.forgeConnection.createMany({
        data: many(n - 1).map((name) => connection(project, name)),
      });
      await requireRoom({ database, ...project }, "last", connection(project, "last"));
    }),
  ),
  refused(
    "Target branches of a connection",
    "project/forges#MAX_TARGETS",
    "",
    input("forges.add", (n) => ({ targets: many(n) })),
  ),
  refused(
    "A connection's token",
    4000,
    "characters",
    input("forges.add", (n) => ({ token: x(n) })),
  ),
]);
