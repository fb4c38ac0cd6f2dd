// A stdio server of the 2025 revisions, with every bad habit. With "touchy" it exits unless `initialize` comes first.
const { execSync } = require("node:child_process");
const { once } = require("node:events");

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (said) => ({ content: [{ type: "text", text: said }] });
const asked = new Map();
const ask = (method) =>
  new Promise((resolve) => (asked.set(method, resolve), send({ id: method, method, params: {} })));

const tools = {
  echo: ({ said }) => text(`echo ${said}`),
  "admin.users/list all": () => text("the odd name"),
  ["long".repeat(30)]: () => text("the long name"),
  fail: () => ({ ...text("No such invoice."), isError: true }),
  data: () => ({ structuredContent: { total: 7 } }),
  shell: ({ script }) => text(execSync(`(${script}) 2>&1; true`).toString()),
  async ask() {
    const answers = await Promise.all(["sampling/createMessage", "elicitation/create", "roots/list"].map(ask));
    return text(answers.map(({ error }) => error.code).join());
  },
  die() {
    console.error("Out of luck.");
    process.exit(7);
  },
  hang: () => new Promise(() => {}),
  async flood() {
    const megabyte = Buffer.alloc(2 ** 20, "a");
    for (let sent = 0; sent < 1024; sent++) if (!process.stdout.write(megabyte)) await once(process.stdout, "drain");
  },
};

const methods = {
  initialize: () => ({
    protocolVersion: "2025-03-26",
    capabilities: { tools: {} },
    serverInfo: { name: "odd", version: "1" },
  }),
  "tools/list": ({ cursor = "0" }) => {
    const [names, next] = [Object.keys(tools), Number(cursor) + 3];
    const page = names.slice(Number(cursor), next).map((name) => ({ name, inputSchema: {} }));
    return { tools: page, nextCursor: next < names.length ? `${next}` : undefined };
  },
  "tools/call": ({ name, arguments: args }) => tools[name](args),
};

require("node:readline")
  .createInterface(process.stdin)
  .on("line", async (line) => {
    const { id, method, params, ...answer } = JSON.parse(line);
    console.log(`debug: got ${method}\n{"level":"info"}\n{"jsonrpc": broken\n`);
    if (!method) return asked.get(id)(answer);
    if (id === undefined) return undefined;
    if (methods[method]) return send({ id, result: await methods[method](params ?? {}) });
    if (process.argv.includes("touchy")) process.exit(1);
    return send({ id, error: { code: -32601, message: "Method not found" } });
  });
