import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { ROOT, until } from "../support/site";
import { ggufOf, SOURCE_FILES } from "./gguf";

const MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";
const KEPT = join(ROOT, "node_modules", ".cache", "belay-llama");

/** llama.cpp's server on the loopback, with `BELAY_TEST_GGUF` or else SmolLM2. It takes only `key`. */
export async function startLlama(key, ...flags) {
  requireLlama();
  const model = process.env.BELAY_TEST_GGUF ?? smallModel();
  const port = await freePort();
  const args = ["--model", model, "--host", "127.0.0.1", "--port", port, "--api-key", key, "--jinja", "--metrics"];
  const child = spawn("llama-server", [...args, "--parallel", "1", "--seed", "1", ...flags], {
    env: { PATH: process.env.PATH },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const closed = once(child, "close");
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-4000)));
  const url = `http://127.0.0.1:${port}`;
  const get = (path) => fetch(url + path, { headers: { authorization: `Bearer ${key}` } });
  await until(async () => {
    if (child.exitCode !== null) throw new Error(`llama-server ended:\n${log}`);
    return (await get("/health").catch(() => undefined))?.ok;
  }, "llama-server");
  return {
    url,
    /** The server's own count of all that it has written. */
    outputTokens: async () =>
      Number(/^llamacpp:tokens_predicted_total (\S+)/m.exec(await (await get("/metrics")).text())[1]),
    async stop() {
      child.kill("SIGKILL");
      await closed;
    },
  };
}

function requireLlama() {
  try {
    execFileSync("llama-server", ["--version"], { stdio: "ignore" });
  } catch (cause) {
    throw new Error("llama-server is not on PATH. Install llama.cpp, from conda-forge or Homebrew.", { cause });
  }
}

function smallModel() {
  const file = join(KEPT, "smollm2-135m-instruct-q8_0.gguf");
  if (existsSync(file)) return file;
  mkdirSync(KEPT, { recursive: true });
  // Two test files may be making it at once.
  const scratch = mkdtempSync(join(KEPT, "making-"));
  const run = (program, ...args) => execFileSync(program, args, { cwd: scratch, stdio: "pipe" });
  for (const name of SOURCE_FILES) run("curl", "-fsSLO", `https://huggingface.co/${MODEL}/resolve/main/${name}`);
  writeFileSync(join(scratch, "whole.gguf"), ggufOf(scratch));
  run("llama-quantize", "whole.gguf", "small.gguf", "Q8_0");
  renameSync(join(scratch, "small.gguf"), file);
  rmSync(scratch, { recursive: true });
  return file;
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}
