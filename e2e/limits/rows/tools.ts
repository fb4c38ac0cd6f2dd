import { once } from "node:events";
import { linkSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseTools } from "@/server/contract/parse-tools";
import { isTooDeep } from "@/server/gateway/outside/json";
import { checkEnvironment } from "@/server/sandbox/environment";
import { guardedPaths } from "@/server/sandbox/read-only";
import { call, shell } from "../../support/scripts";
import { ahead, later, taking } from "../clock";
import { isBase, uploadInputs } from "../commits";
import { argument, unless } from "../probes";
import {
  condition,
  inside,
  keyed,
  many,
  nested,
  padded,
  page,
  quick,
  refused,
  row,
  seenBy,
  served,
  slow,
  within,
  x,
} from "../row";
import { inFolder } from "../scratch";
import { mcpAnswer } from "../service";

// Tools, and the workspace and the sandbox that they work in.

const HTTP = { url: "https://a.example" };
const declared = (fields) => quick((n) => parseTools(JSON.stringify({ name: "a", http: HTTP, ...fields(n) })));

/** Calls a tool that GETs `path` from the service. */
const called = (path, args, isWhole = ({ status }) => status === "ok") =>
  served(async (n, { run, service }) => {
    const tools = [
      {
        name: "get",
        risk: "read",
        input: { type: "object" },
        http: { method: "POST", url: service + path(n, service) },
      },
    ];
    const { last } = await run([call("get", args(n, service))], { tools });
    return { ok: isWhole(last), output: last.output.slice(0, 300) };
  });

const fetched = (path, isWhole) =>
  served(async (n, { run, service, host }) => {
    const { last } = await run([call("fetch_url", { url: service + path(n, service) })], {
      workspace: { network: host },
    });
    return { ok: isWhole({ ...last, notes: `${last.notes}` }), notes: last.notes, output: last.output.slice(0, 200) };
  });
const isOk = ({ status }) => status === "ok";

const definitions = (listed) =>
  slow(async (n) => {
    const { definitionsIn } = await import("@/server/gateway/mcp/definitions");
    try {
      return definitionsIn(listed(n), [], String);
    } catch ({ message }) {
      return { ok: false, message };
    }
  });

const image = (size) => ({
  type: "image",
  data: Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex")], size).toString("base64"),
});
const result = (make, isWhole) =>
  slow(async (n) => {
    const { readResult } = await import("@/server/gateway/mcp/results");
    return isWhole(await readResult(make(n), { redact: String, blobs: { put: async () => "a" } }), n);
  });

const browser = (args) =>
  slow(async (n) =>
    (await import("@/server/gateway/tools/browser")).browserTool.input.safeParse({ action: "dom", ...args(n) }),
  );
const browserLog = (texts, isWhole) =>
  slow(async (n) => {
    const listeners = {};
    const log = new (await import("@/server/gateway/browser/inside/page-log.mjs")).PageLog({
      on: (name, listener) => (listeners[name] = listener),
    });
    for (const text of texts(n)) listeners.console({ type: () => "log", text: () => text });
    return isWhole(log.take(), n);
  });

const searched = (files, pattern, isWhole) =>
  slow((n) =>
    inFolder(files(n), async (folder) =>
      isWhole(await (await import("@/server/workspace/files/search")).searchFiles(folder, { pattern: pattern(n) }), n),
    ),
  );
const mayWrite = (path, size) =>
  slow(async (n) => !(await import("@/server/workspace/files/write")).refuseWrite(path(n), size(n)));
const hidden = (files) =>
  slow((n) =>
    inFolder(files(n), async (folder) =>
      (await import("@/server/workspace/hidden-source")).readHiddenSource(folder, "/nowhere"),
    ),
  );

const CHECKPOINT = "The checkpoint is refused, with the path to remove or ignore";
const BREACH = "The command that is most to blame is ended";

/** The state of an approved effect. Its tool posts to the service's `path`. */
async function effectOf({ run, service }, path, fields) {
  const tools = [{ name: "send", risk: "external", http: { method: "POST", url: service + path }, ...fields }];
  const { receipt, unknownEffects } = await run([call("send", {})], { tools, approves: true });
  const [{ state }] = unknownEffects ?? receipt.effects;
  return { ok: state === "verified", state };
}

/** A server's tool waits for approval once it is offered. */
const isOffered = async ({ run }, mcp) =>
  (await run([call("m__t0", {})], { tools: [{ name: "m", mcp, only: "t0" }] })).status === "waiting";
const listing = (kind) => served((n, world) => isOffered(world, { url: `${world.service}/mcp-${kind}/${n}` }));
const MCP_PROGRAM = `node -e 'require("readline").createInterface(process.stdin).on("line", (line) => {
  const message = JSON.parse(line);
  if ("id" in message) console.log(JSON.stringify((${mcpAnswer})(message)));
})'`;

const acted = (html, request, isWhole) =>
  slow(async (n) => {
    const [{ chromium }, { act }] = await Promise.all([
      import("playwright-core"),
      import("@/server/gateway/browser/inside/actions.mjs"),
    ]);
    const launched = await chromium.launch({ executablePath: process.env.BELAY_TEST_CHROMIUM });
    try {
      const tab = await launched.newPage();
      await tab.setContent(html(n));
      const { text, image: shot = "" } = await act(tab, request);
      return isWhole({ text, shot: Buffer.from(shot, "base64") }, n);
    } finally {
      await launched.close();
    }
  });
const isNotCut = ({ text }) => !text.includes("and more");
/** A PNG needs three bytes for each of its pixels. */
const noise = (bytes) => `<canvas width="1000" height="${Math.round(bytes / 3000)}"></canvas><script>
  const pen = document.querySelector("canvas").getContext("2d"), image = pen.createImageData(1000, pen.canvas.height);
  image.data.forEach((_, at) => (image.data[at] = at % 4 === 3 ? 255 : Math.random() * 256));
  pen.putImageData(image, 0, 0);</script>`;

async function* late() {
  yield await sleep(100, Buffer.from("a"));
}

const scanned = (fill, around) =>
  inFolder({}, async (folder) => {
    const [{ OpenFolder }, { scanFolder }] = await Promise.all([
      import("@/server/workspace/disk/open-folder"),
      import("@/server/workspace/disk/scan"),
    ]);
    fill(folder);
    const root = OpenFolder.open(folder);
    return around((options = {}, earlier) => scanFolder(root, "sha1", options, earlier)).finally(() => root.close());
  });

/** Begins an upload that says how long it is. */
function beginUpload({ url, headers }, length, start) {
  const sent = request(`${url}/api/uploads`, {
    method: "POST",
    agent: false,
    headers: { ...headers, "content-length": length },
  }).on("error", () => {});
  sent.write(start);
  return {
    sent,
    answer: once(sent, "response").then(
      ([response]) => readAll(response),
      () => "",
    ),
  };
}

export const TOOLS = [
  ...page("tools", "Tools", [
    refused(
      "A tool's name, of letters, digits, `_` and `-`, with no `__`",
      "contract/written-tool#MAX_NAME_LENGTH",
      "characters",
      declared((n) => ({ name: x(n) })),
    ),
    refused(
      "A tool's condition",
      "policy/conditions/check#MAX_CONDITION_LENGTH",
      "characters",
      declared((n) => ({ preconditions: { require: condition(n, "args.a") } })),
    ),
    refused(
      "Declarations in a project's registry",
      "gateway/outside/registered#MAX_REGISTERED",
      "",
      served(async (n, { post, shared }) => {
        await shared("registry", () => post("projects.create", { name: "registry" }));
        return post("tools.save", {
          project: "registry",
          text: JSON.stringify(many(n, (each) => ({ name: `t${each}`, http: HTTP }))),
        });
      }),
    ),
    refused(
      "Arguments of an HTTP, MCP or script tool, as JSON. They may have no key `__proto__` and no infinity.",
      "gateway/registry#MAX_OUTSIDE_ARGUMENT_BYTES",
      "bytes",
      called(
        () => "/bytes/1",
        (n) => ({ a: x(n - '{"a":""}'.length) }),
      ),
    ),
    refused(
      "A URL, once filled",
      "gateway/outside/template#MAX_URL_LENGTH",
      "characters",
      called(
        () => "/bytes/1?${args.a}",
        (n, service) => ({ a: x(n - `${service}/bytes/1?`.length) }),
      ),
    ),
    row(
      "An HTTP tool's reply",
      "gateway/outside/reply#MAX_REPLY_BYTES",
      "bytes",
      "Its body is left out",
      called(
        (n) => `/bytes/${n}`,
        () => ({}),
        ({ output }) => output.includes("xxx"),
      ),
    ),
    row(
      "Nesting of arguments, a schema, a reply or a result",
      "gateway/outside/json#MAX_JSON_DEPTH",
      "levels",
      "Refused, or left out",
      quick((n) => !isTooDeep(nested(n))),
    ),
    row(
      "A read-back, within the tool's `timeout`",
      "gateway/outside/read-back#MAX_LOOK_UP_MS",
      "ms",
      "It shows nothing",
      inside(async (n, world) => {
        const fields = { timeout: "2m", confirm: { url: `${world.service}/slow/200`, within: "1s" } };
        return taking(n, /lookUp/, () => effectOf(world, "/bytes/0", fields));
      }),
    ),
    refused(
      "Checking a schema or a condition, on a thread of its own",
      "gateway/outside/thread#MAX_TASK_SECONDS",
      "seconds",
      seenBy("server/gateway/outside/arguments.test.ts", "stops a pattern that never ends"),
    ),
    refused(
      "Files of `from_base`, together",
      "gateway/outside/from-base#MAX_BYTES",
      "bytes",
      within(
        0.01,
        served(async (n, { run, service }) => {
          const tools = [
            {
              name: "send",
              risk: "external",
              input: { type: "object", properties: { a: { type: "string" } } },
              from_base: { a: "a" },
              http: { method: "POST", url: `${service}/bytes/0` },
            },
          ];
          return (await run([call("send", {})], { tools, files: { a: x(n) } })).status === "waiting";
        }),
      ),
    ),
  ]),
  ...page("effects", "Effects", [
    row(
      "Sends of an idempotent effect",
      "gateway/effects/pursue#MAX_SENDS",
      "",
      "It is looked up, or `unknown`",
      served((n, world) => effectOf(world, `/fails/${n}?send`, { idempotent: true })),
    ),
    row(
      "Time between two of them",
      "gateway/effects/pursue#KEY_LIFETIME_MS",
      "ms",
      "It is looked up, or `unknown`",
      within(
        0.001,
        inside((n, world) => ahead(n, /mayResend/, () => effectOf(world, `/fails/2?after=${n}`, { idempotent: true }))),
      ),
    ),
    row(
      "Look-ups that show nothing",
      "gateway/effects/pursue#MAX_LOOK_UPS",
      "",
      "It is `unknown`",
      inside((n, world) =>
        ahead(-60_000, /at defer\d* /, () =>
          effectOf(world, "/fails/1000", { reconcile: { url: `${world.service}/fails/${n}?look` } }),
        ),
      ),
    ),
    row(
      "The pause between polls or tries, which doubles from half a second",
      "gateway/effects/pursue#MAX_PAUSE_MS",
      "ms",
      "It grows no more",
      slow(async (n) => Math.max(...many(2000, (await import("@/server/gateway/effects/pursue")).pauseAfter)) >= n),
    ),
    row(
      "A callback",
      "api/http/callback-route#MAX_BODY_BYTES",
      "bytes",
      "413",
      served(async (n, { send }) => (await send("/api/callbacks/none", { method: "POST", body: x(n) })).status !== 413),
    ),
    row(
      "The age of a callback's or a webhook's timestamp",
      300,
      "seconds",
      "401",
      slow(async (n) => {
        const { Webhook } = await import("standardwebhooks");
        const { isSignedWith } = await import("@/server/automation/triggers/signing");
        const { mock } = await import("node:test");
        const [secret, at] = [`whsec_${btoa("a secret of some length")}`, new Date(0)];
        const headers = {
          "webhook-id": "a",
          "webhook-timestamp": "0",
          "webhook-signature": new Webhook(secret).sign("a", at, "{}"),
        };
        mock.method(Date, "now", () => n * 1000);
        const isSigned = isSignedWith(secret, headers, Buffer.from("{}"));
        mock.restoreAll();
        return isSigned;
      }),
    ),
    refused(
      "A settled effect's `result`, as JSON",
      "api/routers/effects#MAX_RESULT_BYTES",
      "bytes",
      served((n, { post }) =>
        post("effects.settle", { id: "none", happened: true, reason: "a", result: x(n - 2) }).catch((error) =>
          /no effect/.test(error.message),
        ),
      ),
    ),
  ]),
  ...page("mcp", "MCP", [
    row(
      "An MCP call in all, or its `timeout` if that is longer. `timeout` (60 seconds) counts from the last progress report.",
      "gateway/mcp/connection#LONGEST_CALL_MS",
      "ms",
      "The call fails",
      seenBy("server/gateway/mcp/connection.test.ts", "LONGEST_CALL_MS"),
    ),
    row(
      "An MCP server's `setup`",
      "gateway/mcp/install#SETUP_TIMEOUT_MS",
      "ms",
      "Its tools are not offered",
      inside((n, world) =>
        taking(n, /SupervisorLink/, () => isOffered(world, { setup: `sleep 0.5 # ${n}`, command: MCP_PROGRAM })),
      ),
    ),
    row(
      "Its handshake, and its list",
      "gateway/mcp/connection#ANSWER_TIMEOUT_MS",
      "ms",
      "Its tools are not offered",
      within(
        0.05,
        inside((n, world) =>
          taking(n, /setupTimeout/, () => isOffered(world, { command: `sleep 0.3; ${MCP_PROGRAM}` })),
        ),
      ),
    ),
    row("Pages of its list", "gateway/mcp/connection#MAX_PAGES", "", "Its tools are not offered", listing("pages")),
    row("Tools in its list", "gateway/mcp/connection#MAX_LISTED", "", "Its tools are not offered", listing("tools")),
    row(
      "Its list",
      "gateway/mcp/connection#MAX_LIST_CHARACTERS",
      "characters",
      "Its tools are not offered",
      listing("size"),
    ),
    row(
      "Tools that it offers",
      "gateway/mcp/definitions#MAX_TOOLS",
      "",
      "Narrow them with `only`",
      definitions((n) => many(n, (each) => ({ name: `t${each}` }))),
    ),
    row(
      "One definition",
      "gateway/mcp/definitions#MAX_DEFINITION_BYTES",
      "bytes",
      "Leave it out with `only`",
      definitions((n) => [{ name: "a", description: x(n - '{"name":"a","description":"","inputSchema":{}}'.length) }]),
    ),
    row(
      "Its description, for the model",
      "gateway/mcp/definitions#MAX_DESCRIPTION_BYTES",
      "bytes",
      "Cut",
      slow(async (n) => {
        const definition = { name: "a", description: x(n), inputSchema: {} };
        return (await import("@/server/gateway/mcp/definitions")).describe(definition, definition).description === x(n);
      }),
    ),
    row(
      "An offered name, of letters, digits, `_` and `-`",
      "gateway/mcp/names#MAX_NAME_LENGTH",
      "characters",
      "It is rewritten, and ends in a digest of the real one",
      slow(async (n) => (await import("@/server/gateway/mcp/names")).offeredName("a", x(n - 3)) === `a__${x(n - 3)}`),
    ),
    row(
      "An MCP server's line or HTTP reply",
      "gateway/mcp/link#MAX_MESSAGE_BYTES",
      "bytes",
      "Reading stops there",
      slow(async (n) =>
        (await import("@/server/gateway/mcp/lines")).lineReader(
          (await import("@/server/gateway/mcp/link")).MAX_MESSAGE_BYTES,
          () => {},
        )(Buffer.alloc(n, "x")),
      ),
    ),
    row(
      "Text in an effect's `result`",
      "gateway/mcp/results#MAX_TEXT_RESULT_BYTES",
      "bytes",
      "Cut in the middle",
      result(
        (n) => ({ content: [{ type: "text", text: x(n) }] }),
        (read, n) => read.result === x(n),
      ),
    ),
    row(
      "Data in it, as JSON",
      "gateway/mcp/results#MAX_RESULT_BYTES",
      "bytes",
      "It is kept as text",
      result(
        (n) => ({ structuredContent: { a: x(n - '{"a":""}'.length) } }),
        (read) => typeof read.result === "object",
      ),
    ),
    row(
      "Images in a result",
      "gateway/mcp/results#MAX_IMAGES",
      "",
      "The rest are left out",
      result(
        (n) => ({ content: many(n, () => image(20)) }),
        (read, n) => read.images.length === n,
      ),
    ),
    row(
      "An image for the model: PNG, JPEG, GIF or WebP",
      "base/images#MAX_IMAGE_BYTES",
      "bytes",
      "Left out",
      result(
        (n) => ({ content: [image(n)] }),
        (read) => read.images !== undefined,
      ),
    ),
  ]),
  ...page("network", "Network", [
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
        return (
          (await taking(n * 1000, /textOfPage/, () => textOfPage(reply, new AbortController().signal))).text === "a"
        );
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
  ]),
  ...page("browser", "Browser", [
    refused(
      "`timeout_s` of a browser action (15 by default)",
      120,
      "",
      browser((n) => ({ timeout_s: n })),
    ),
    refused(
      "Its `url`",
      8000,
      "characters",
      browser((n) => ({ url: padded("https://a.example/", n) })),
    ),
    refused(
      "Its `selector`",
      2000,
      "characters",
      browser((n) => ({ selector: x(n) })),
    ),
    refused(
      "Its `text`",
      100_000,
      "characters",
      browser((n) => ({ text: x(n) })),
    ),
    row(
      "Matches of `dom`",
      "gateway/browser/inside/actions.mjs#MAX_MATCHES",
      "",
      "The rest are left out",
      acted((n) => "<p>a".repeat(n), { action: "dom", selector: "p" }, isNotCut),
    ),
    row(
      "Text of `dom`",
      "gateway/browser/inside/actions.mjs#MAX_SNAPSHOT_CHARACTERS",
      "characters",
      "Cut",
      acted((n) => `<p>${x(n - "- paragraph: ".length)}`, { action: "dom", selector: "p" }, isNotCut),
    ),
    row(
      "Entries of `console`",
      "gateway/browser/inside/page-log.mjs#MAX_ENTRIES",
      "",
      "The oldest are dropped, errors last",
      browserLog(many, (log) => !log.includes("dropped")),
    ),
    row(
      "One entry",
      "gateway/browser/inside/page-log.mjs#MAX_ENTRY_CHARACTERS",
      "characters",
      "Cut",
      browserLog(
        (n) => [x(n - "log: ".length)],
        (log, n) => log.length === n,
      ),
    ),
    row(
      "The height of a screenshot",
      "gateway/browser/inside/actions.mjs#TALLEST_SHOT",
      "pixels",
      "Cut",
      acted(
        (n) => `<body style="margin: 0; height: ${n}px">`,
        { action: "screenshot", fullPage: true },
        ({ shot }, n) => shot.readUInt32BE(20) === n,
      ),
    ),
    row(
      "A screenshot as PNG",
      "gateway/browser/inside/actions.mjs#LARGEST_PNG",
      "bytes",
      "It is a JPEG",
      within(
        0.25,
        acted(noise, { action: "screenshot" }, ({ shot }) => shot.includes("IHDR")),
      ),
    ),
  ]),
  ...page("workspace", "Workspace", [
    row(
      "One file",
      "workspace/limits#MAX_FILE_BYTES",
      "bytes",
      CHECKPOINT,
      served(async (n, { run }) => {
        const { verdict } = await run([shell(`truncate -s ${n} large`)], { acceptance: { file: "large" } });
        return verdict === "verified";
      }),
    ),
    refused(
      "Files of the base",
      "workspace/limits#MAX_BASE_FILES",
      "",
      slow((n) => isBase(n, 0)),
    ),
    refused(
      "The base",
      "workspace/limits#MAX_BASE_BYTES",
      "bytes",
      slow((n) => isBase(Math.floor(n / 2 ** 20), 2 ** 20, n % 2 ** 20)),
    ),
    row(
      "Files added or changed in one checkpoint",
      "workspace/limits#MAX_CHECKPOINT_FILES",
      "",
      CHECKPOINT,
      slow(async (n) => {
        const { checkAllowance } = await import("@/server/workspace/disk/save");
        const { ALLOWANCE } = await import("@/server/workspace/workspace");
        checkAllowance(new Map(many(n, (each) => [`f${each}`, 0])), ALLOWANCE);
      }),
    ),
    row(
      "Their size, or that of a fetched result",
      "workspace/limits#MAX_CHECKPOINT_BYTES",
      "bytes",
      CHECKPOINT,
      seenBy("server/workspace/workspace.test.ts", "refuses too much by its path"),
    ),
    row(
      "Files of the workspace, without ignored ones",
      "workspace/limits#MAX_WORKSPACE_FILES",
      "",
      CHECKPOINT,
      slow((n) =>
        inFolder({ a: "" }, async (folder) => {
          const { OpenFolder } = await import("@/server/workspace/disk/open-folder");
          const { scanFolder } = await import("@/server/workspace/disk/scan");
          const root = OpenFolder.open(folder);
          try {
            const known = await (
              await import("../../support/site")
            ).until(async () => {
              const file = (await scanFolder(root, "sha1", {})).get("a");
              return file.stamp && file;
            });
            // The folder lists one unchanged file under every name, as it would hard links.
            const stats = root.stat("a");
            Object.assign(root, { names: () => many(n), stat: (name) => (name.startsWith("n") ? stats : undefined) });
            return (await scanFolder(root, "sha1", {}, { get: () => known })).size === n;
          } finally {
            root.close();
          }
        }),
      ),
    ),
    row(
      "Their size",
      "workspace/limits#MAX_WORKSPACE_BYTES",
      "bytes",
      CHECKPOINT,
      slow((n) =>
        scanned(
          (folder) => {
            writeFileSync(join(folder, "large"), Buffer.alloc(2 ** 23));
            writeFileSync(join(folder, "rest"), x(n % 2 ** 23));
            many(Math.floor(n / 2 ** 23) - 1, (each) => linkSync(join(folder, "large"), join(folder, `f${each}`)));
          },
          async (scan) => {
            // The links count as unchanged since an earlier scan, so that only one is hashed. A file that is too new never does.
            const known = await (
              await import("../../support/site")
            ).until(async () => {
              const large = (await scan({ only: ["large"] })).get("large");
              return large.stamp && large;
            });
            return scan({}, { get: () => known });
          },
        ),
      ),
    ),
    refused(
      "Hidden files of one contract",
      "workspace/limits#MAX_HIDDEN_FILES",
      "",
      hidden((n) => keyed(n, (each) => [`f${each}`, "a"])),
    ),
    refused(
      "The size of the hidden files",
      "workspace/limits#MAX_HIDDEN_BYTES",
      "bytes",
      hidden((n) => ({ a: "a", b: Buffer.alloc(n - 1) })),
    ),
    refused(
      "Folder depth",
      "workspace/limits#MAX_FOLDER_DEPTH",
      "",
      mayWrite(
        (n) => `${"d/".repeat(n)}a`,
        () => 1,
      ),
    ),
    refused(
      "One `.gitignore`",
      "workspace/limits#MAX_IGNORE_FILE_BYTES",
      "bytes",
      served(async (n, { run }) => {
        const { verdict } = await run([shell(`printf '#%${n - 1}s' '' > .gitignore`)], {
          acceptance: { file: ".gitignore" },
        });
        return verdict === "verified";
      }),
    ),
    row(
      "One git command",
      "workspace/limits#MAX_GIT_MS",
      "ms",
      "It fails",
      slow(async (n) => {
        const { git } = await import("@/server/workspace/git/command");
        return unless(/no result after/, () =>
          taking(n, /streamGit/, () => git({ env: process.env }, ["hash-object", "--stdin"], late())),
        );
      }),
    ),
    row(
      "One scan of the folder",
      "workspace/limits#MAX_SCAN_MS",
      "ms",
      CHECKPOINT,
      slow((n) =>
        scanned(
          (folder) => writeFileSync(join(folder, "a"), "a"),
          (scan) => later(n, scan),
        ),
      ),
    ),
    row(
      "A file tool's output",
      "workspace/files/operation#MAX_OUTPUT_BYTES",
      "bytes",
      "It says that there is more",
      slow((n) =>
        inFolder({ a: `a\n${x(n - 3)}\n` }, async (folder) =>
          (await (await import("@/server/workspace/files/read")).readFile(folder, { path: "a" })).output.includes(
            x(n - 3),
          ),
        ),
      ),
    ),
    refused(
      "A file tool's path",
      "workspace/files/operation#MAX_PATH_BYTES",
      "bytes",
      slow(async (n) => !(await import("@/server/workspace/files/operation")).malformedPath(x(n))),
    ),
    refused(
      "Symlinks on that path",
      "workspace/files/resolve#MAX_SYMLINKS",
      "",
      slow((n) =>
        inFolder({}, async (folder) => {
          many(n, (each) => symlinkSync(`l${each + 1}`, join(folder, `l${each}`)));
          return (await import("@/server/workspace/files/resolve")).resolvePath(folder, "l0");
        }),
      ),
    ),
    refused(
      "A file that `write_file` or `edit_file` changes",
      "workspace/files/write#MAX_WRITE_BYTES",
      "bytes",
      mayWrite(
        () => "a",
        (n) => n,
      ),
    ),
    row(
      "A search",
      "workspace/files/search#MAX_SEARCH_MS",
      "ms",
      "It stops, and says so",
      seenBy("server/workspace/files/search.test.ts", "was stopped"),
    ),
    row(
      "Matches of a search",
      "workspace/files/search#MAX_HITS",
      "",
      "It says that there are more",
      searched(
        (n) => ({ a: "a\n".repeat(n) }),
        () => "a",
        ({ output }) => !output.includes("more matches"),
      ),
    ),
    row(
      "A file that is searched",
      "workspace/files/search#MAX_SEARCHED_FILE_BYTES",
      "bytes",
      "Skipped, and counted",
      searched(
        (n) => ({ a: padded("a\n", n) }),
        () => "a",
        ({ output }) => !output.includes("skipped"),
      ),
    ),
    refused(
      "A search's pattern",
      "workspace/files/search#MAX_PATTERN_CHARACTERS",
      "characters",
      searched(
        () => ({ a: "a" }),
        x,
        ({ ok }) => ok,
      ),
    ),
  ]),
  ...page("init", "Uploads", [
    refused(
      "An upload",
      "workspace/limits#MAX_UPLOAD_BYTES",
      "bytes",
      served(async (n, world) => {
        const { sent, answer } = beginUpload(world, n, `no bundle\n${x(2 ** 21)}`);
        return !(await answer.finally(() => sent.destroy())).includes("over the limit");
      }),
    ),
    refused(
      "Hidden and replay files of an upload",
      "workspace/upload/receive#MAX_INPUT_FILES",
      "",
      slow((n) => uploadInputs(n, 1)),
    ),
    refused(
      "Their size",
      "workspace/upload/receive#MAX_INPUT_BYTES",
      "bytes",
      slow((n) => uploadInputs(1, n)),
    ),
    refused(
      "Uploads at once",
      "engine/uploaded#MAX_AT_ONCE",
      "",
      served(async (n, world) => {
        const uploads = many(n, () => beginUpload(world, 100, "#"));
        // Those that are let in wait for the rest of their bytes.
        const answer = await Promise.race([...uploads.map((each) => each.answer), sleep(1500, "")]);
        await Promise.all(uploads.map((each) => (each.sent.end(x(99)), each.answer)));
        return !answer.includes("under way");
      }),
    ),
    row(
      "Time to start a run from an upload",
      "run/upload#UPLOAD_HOURS",
      "hours",
      "It must be sent again",
      inside(async (n, { journal: { database }, pool, get }) => {
        const { findUpload, saveUpload } = await import("@/server/journal/uploads");
        const [{ id: organisation }] = (await get("organisations.list")).items;
        const id = await saveUpload(database, organisation, { hidden: [], replays: [] });
        await pool.query("UPDATE uploads SET expires_at = expires_at - $1::interval WHERE id = $2", [
          `${n} hours -1 minute`,
          id,
        ]);
        return findUpload(database, organisation, id);
      }),
    ),
  ]),
  ...page("sandbox", "Sandbox", [
    row(
      "A sandbox's memory, or ¾ of the machine's if that is less (`BELAY_SANDBOX_MEMORY`)",
      "sandbox/limits/ceilings#DEFAULT_LIMITS.memory",
      "bytes",
      BREACH,
      seenBy("e2e/limits.test.ts", "tells the agent which limit it passed"),
    ),
    row(
      "Its disk (`BELAY_SANDBOX_DISK`)",
      "sandbox/limits/ceilings#DEFAULT_LIMITS.disk",
      "bytes",
      BREACH,
      seenBy("e2e/limits.test.ts", "tells the agent which limit it passed"),
    ),
    row(
      "Its processes and threads (`BELAY_SANDBOX_PROCESSES`)",
      "sandbox/limits/ceilings#DEFAULT_LIMITS.processes",
      "",
      BREACH,
      seenBy("server/sandbox/limits/limits.test.ts", "ends a background job with too many processes"),
    ),
    refused(
      "A script, which has no NUL byte",
      "sandbox/inside/frames.mjs#MAX_SCRIPT_BYTES",
      "bytes",
      served(async (n, { run }) => {
        const { last } = await run([shell(padded("echo ran #", n))]);
        return { ok: last.output.includes("ran\n") || last.output.endsWith("ran"), output: last.output.slice(0, 200) };
      }),
    ),
    refused(
      "`workspace.env`",
      "sandbox/environment#MAX_ENV_BYTES",
      "bytes",
      quick((n) => checkEnvironment({ A: x(n - 2) })),
    ),
    refused(
      "Read-only paths, with the folders above them",
      "sandbox/read-only#MAX_READ_ONLY_MOUNTS",
      "",
      slow((n) =>
        inFolder(
          keyed(n, (each) => [`n${each}`, ""]),
          (folder) => guardedPaths(folder, many(n)),
        ),
      ),
    ),
  ]),
];
