import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../../../support/scripts";
import { taking } from "../../clock";
import { argument } from "../../probes";
import { inside, many, padded, page, refused, row, served, slow, within, x } from "../../row";
import { HTTP } from "./common";

const fetched = (path, isWhole) =>
  served(async (n, { run, service, host }) => {
    const { last } = await run([call("fetch_url", { url: service + path(n, service) })], {
      workspace: { network: host },
    });
    return { ok: isWhole({ ...last, notes: `${last.notes}` }), notes: last.notes, output: last.output.slice(0, 200) };
  });
const isOk = ({ status }) => status === "ok";

export const NETWORK_ROWS = page("network", "Network", [
  refused(
    "The address of `fetch_url`, which has no login",
    "gateway/tools/fetch-url#MAX_URL_LENGTH",
    "characters",
    fetched((n, service) => padded("/bytes/1?", n - service.length), isOk),
  ),
  row(
    "Its request, with the redirects",
    "gateway/web/visit#TIMEOUT_SECONDS",
    "seconds",
    "An error",
    inside((n, world) => taking(n * 1000, /exchangeVia/, () => fetched(() => "/slow/200", isOk).probe(n, world))),
  ),
  row(
    "Redirects of any request",
    "outbound/redirects#MAX_REDIRECTS",
    "",
    "An error",
    fetched((n) => `/hops/${n}`, isOk),
  ),
  row(
    "A fetched body, decompressed",
    "gateway/web/visit#MAX_BODY_BYTES",
    "bytes",
    "The rest is not read",
    fetched(
      (n) => `/bytes/${n}`,
      ({ notes }) => !notes.includes("Only its first"),
    ),
  ),
  row(
    "One result of `fetch_url`",
    "gateway/tools/fetch-url#PART_BYTES",
    "bytes",
    "`offset` fetches the page again, for its next part",
    fetched(
      (n) => `/bytes/${n}`,
      ({ notes }) => !notes.includes("pass offset"),
    ),
  ),
  row(
    "Nesting of HTML",
    "gateway/web/html-text.mjs#MAX_DEPTH",
    "levels",
    "Deeper parts are left out",
    within(
      0.05,
      fetched(
        (n) => `/deep/${n}`,
        ({ output }) => output.includes("innermost"),
      ),
    ),
  ),
  row(
    "Turning HTML into text",
    "gateway/web/page-text#MAX_READING_SECONDS",
    "seconds",
    "The source is shown",
    slow(async (n) => {
      const { textOfPage } = await import("@/server/gateway/web/page-text");
      const reply = { url: HTTP.url, headers: { "content-type": "text/html" }, body: Buffer.from("<p>a") };
      return (await taking(n * 1000, /textOfPage/, () => textOfPage(reply, new AbortController().signal))).text === "a";
    }),
  ),
  refused(
    "A query of `web_search`",
    "gateway/tools/web-search#MAX_QUERY_LENGTH",
    "characters",
    argument(
      async () => (await import("@/server/gateway/tools/web-search")).webSearchTool,
      (n) => ({ query: x(n) }),
    ),
  ),
  row(
    "Its results",
    "gateway/tools/web-search#MAX_HITS",
    "",
    "The rest are left out",
    served(async (n, { run }) =>
      (await run([call("web_search", { query: `${n}` })], { approves: true })).last.output.includes(`a.example/${n}`),
    ),
  ),
  refused(
    "A host's name",
    "outbound/host-rules#MAX_HOST_LENGTH",
    "characters",
    slow(async (n) => (await import("@/server/outbound/host-rules")).parseTarget(`${x(n)}:443`) !== undefined),
  ),
  refused(
    "Hosts that a sandbox reaches before the journal notes them",
    "sandbox/network/visits#MAX_VISITS",
    "",
    slow(async (n) => {
      const visits = new (await import("@/server/sandbox/network/visits")).Visits();
      return many(n).every((host) => visits.allow(host));
    }),
  ),
  row(
    "Open connections of one sandbox",
    "sandbox/network/proxy#MAX_CONNECTIONS",
    "",
    "The next is closed",
    slow(async (n) => {
      const [{ HostProxy }, { hostRules }] = await Promise.all([
        import("@/server/sandbox/network/proxy"),
        import("@/server/outbound/host-rules"),
      ]);
      const proxy = new HostProxy({ rules: hostRules({ hosts: [] }, [], []), env: {} });
      const path = await proxy.listen();
      let last;
      for (let open = 0; open < n; open++)
        await once(
          (last = connect(path)
            .on("error", () => {})
            .resume()),
          "connect",
        );
      await sleep(500);
      const isOpen = !last.destroyed;
      await proxy.close();
      return isOpen;
    }),
  ),
]);
