import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Readable } from "node:stream";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { build } from "esbuild";
import { onTestFinished } from "vitest";
import { packageRoot } from "@/server/machine/package-root";
import { serve } from "@/server/outbound/testing/serve";
import { tempFolder, writeTree } from "@/server/sandbox/testing/fixtures";

export const text = (said) => ({ content: [{ type: "text", text: said }] });
const referenceServer = (name) => join(packageRoot(), "node_modules", name, "dist", "index.js");

export function oddServer(more = {}) {
  const code = readFileSync(new URL("odd-server.cjs", import.meta.url), "utf8");
  return { setup: `cat > odd.cjs <<'END'\n${code}END`, command: "node odd.cjs", ...more };
}

/**
 * A server of the 2026-07-28 revision. `tools` is live. A tool's `run` answers through the SDK, and its `raw` takes the
 * HTTP response instead. `list` answers for the list of tools.
 */
export async function modernServer(tools, list?) {
  const handler = createMcpHandler(() => {
    const server = new Server({ name: "modern", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({
      ttlMs: 3_600_000,
      tools: Object.keys(tools).map((name) => {
        const { run: _run, raw: _raw, ...definition } = tools[name];
        return { name, inputSchema: { type: "object" }, ...definition };
      }),
    }));
    if (list) server.setRequestHandler("tools/list", ({ params }) => list(params?.cursor));
    server.setRequestHandler("tools/call", ({ params }, context) => tools[params.name].run(params.arguments, context));
    return server;
  });
  const calls = [];
  const served = await serve(async ({ method, headers, body }, response) => {
    const message = JSON.parse(body || "{}");
    if (message.method === "tools/call") calls.push({ headers, ...message.params });
    const raw = message.method === "tools/call" && tools[message.params.name].raw;
    if (raw) return raw(response, message);
    const reply = await handler.fetch(new Request(served.url, { method, headers, body: body || undefined }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    return Readable.from(reply.body ?? []).pipe(response);
  });
  return { ...served, calls };
}

/** An npm registry whose one package is a reference server from node_modules, with its dependencies bundled in. */
export async function registryWith(name) {
  const manifest = { name, version: "1.0.0", type: "module", bin: { "the-server": "dist/index.js" } };
  const folder = writeTree(tempFolder(), { "package/package.json": JSON.stringify(manifest) });
  await build({
    entryPoints: [referenceServer(name)],
    outfile: join(folder, "package/dist/index.js"),
    bundle: true,
    format: "esm",
    platform: "node",
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  });
  const tarball = execFileSync("tar", ["-czC", folder, "package"]);
  const registry = await serve(({ url }, response) => {
    const versions = { "1.0.0": { ...manifest, dist: { tarball: `${registry.url}/server.tgz` } } };
    response.end(url.endsWith(".tgz") ? tarball : JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions }));
  });
  return registry;
}

export async function everythingOverHttp(onEnd = onTestFinished) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const child = spawn(
    process.execPath,
    [referenceServer("@modelcontextprotocol/server-everything"), "streamableHttp"],
    {
      env: { PORT: `${port}` },
      stdio: ["ignore", "ignore", "pipe"],
    },
  );
  onEnd(() => void child.kill("SIGKILL"));
  await new Promise((resolve, reject) => {
    child.on("exit", reject).stderr.on("data", (said) => `${said}`.includes("listening") && resolve());
  });
  return { host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}/mcp` };
}
