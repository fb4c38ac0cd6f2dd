import { call } from "../../../support/scripts";
import { taking } from "../../clock";
import { inside, many, page, row, seenBy, served, slow, within, x } from "../../row";
import { mcpAnswer } from "../../service";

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

/** A server's tool waits for approval once it is offered. */
const isOffered = async ({ run }, mcp) =>
  (await run([call("m__t0", {})], { tools: [{ name: "m", mcp, only: "t0" }] })).status === "waiting";
const listing = (kind) => served((n, world) => isOffered(world, { url: `${world.service}/mcp-${kind}/${n}` }));
const MCP_PROGRAM = `node -e 'require("readline").createInterface(process.stdin).on("line", (line) => {
  const message = JSON.parse(line);
  if ("id" in message) console.log(JSON.stringify((${mcpAnswer})(message)));
})'`;

export const MCP_ROWS = page("mcp", "MCP", [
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
      inside((n, world) => taking(n, /setupTimeout/, () => isOffered(world, { command: `sleep 0.3; ${MCP_PROGRAM}` }))),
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
]);
