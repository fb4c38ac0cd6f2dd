/**
 * The files of a repository with a small agent in it. Its script runs in the sandbox, where `ask` sends one request
 * through the model proxy and `tell` prints a value that `toldBy` gives back.
 */
import { join } from "node:path";
import { build } from "esbuild";
import { CALCULATOR } from "./scripts";
import { ROOT } from "./site";

const PRELUDE = `
const { env } = process;
const tell = (value) => console.log(JSON.stringify(value));
const said = [{ role: "user", content: "Hello" }];
const APIS = {
  messages: [env.ANTHROPIC_BASE_URL + "/v1/messages?beta=true", { "x-api-key": env.ANTHROPIC_API_KEY }, { max_tokens: 1000, messages: said }],
  chat: [env.OPENAI_BASE_URL + "/chat/completions", { authorization: "Bearer " + env.OPENAI_API_KEY }, { max_tokens: 1000, messages: said, stream_options: { include_usage: true } }],
  responses: [env.OPENAI_BASE_URL + "/responses", { authorization: "Bearer " + env.OPENAI_API_KEY }, { input: said }],
  gemini: [env.GOOGLE_GEMINI_BASE_URL + "/v1beta/models/MODEL:streamGenerateContent?alt=sse&key=" + env.GEMINI_API_KEY, {}, { contents: [{ role: "user", parts: [{ text: "Hello" }] }] }],
};
function send(format, fields = {}, { path = (url) => url, pack = (body) => body, headers, ...init } = {}) {
  const [url, key, usual] = APIS[format];
  const body = { model: env.BELAY_MODEL, stream: true, ...usual, ...fields };
  return fetch(path(url.replace("MODEL", body.model)), { method: "POST", headers: { ...key, ...headers }, body: pack(JSON.stringify(body)), ...init });
}
async function ask(...args) {
  const response = await send(...args);
  return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text().catch(() => "broke off") };
}
`;

export const PROXY_AGENT = "node agent.mjs && sed -i 's/a - b/a + b/' src/add.js";

export const filesWithAgent = (script) => ({ ...CALCULATOR, "agent.mjs": PRELUDE + script });

/** The agent is sdk-agent.mjs, bundled, since the sandbox cannot see Belay's packages. */
export async function filesWithSdks() {
  const { outputFiles } = await build({
    entryPoints: [join(ROOT, "e2e/support/sdk-agent.mjs")],
    bundle: true,
    write: false,
    platform: "node",
    format: "esm",
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  });
  return { ...CALCULATOR, "agent.mjs": outputFiles[0].text };
}

export async function toldBy({ events }) {
  const said = (await events("agent.said")).filter(({ channel }) => channel === "stdout");
  const lines = said.map(({ text }) => text).join("");
  return lines.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}
