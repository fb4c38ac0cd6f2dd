import { existsSync } from "node:fs";
import { mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Worker } from "node:worker_threads";
import { sha256 } from "@/server/base/digest";
import { BelayError, messageOf } from "@/server/base/errors";
import { ensureHomeFolder } from "@/server/machine/home";
import { runTool } from "@/server/machine/install/installer";
import type { Settings } from "@/server/machine/settings";
import { answerOf, startThread } from "@/server/machine/thread";
import type { Embedder } from "./embedding";
import { rootCause } from "./failures";

export const LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2";
/** With their SHA-256. */
const FILES = {
  "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
  "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
  "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
};
/** WebAssembly and plain JavaScript, so they need no install script and run wherever Node does. */
const LIBRARIES = { "onnxruntime-web": "1.30.0", "@huggingface/tokenizers": "0.2.0" };
const MAX_SECONDS = 60;
const DOWNLOAD_MS = 600_000;

const folderOf = ({ home }: Settings): string => join(home, "embedders", basename(LOCAL_MODEL));

/** Says whether it had to. The folder gets its name last, so a kill leaves nothing half installed. */
export async function installLocalEmbedder(settings: Settings, onStart?: () => void): Promise<boolean> {
  if (existsSync(folderOf(settings))) return false;
  onStart?.();
  const draft = await mkdtemp(join(ensureHomeFolder(settings, "scratch"), "embedder-"));
  try {
    const hub = (settings.env.HF_ENDPOINT?.trim() || "https://huggingface.co").replace(/\/+$/, "");
    for (const [file, digest] of Object.entries(FILES)) {
      await writeFile(
        join(draft, basename(file)),
        await download(`${hub}/${LOCAL_MODEL}/resolve/main/${file}`, digest),
      );
    }
    await writeFile(join(draft, "package.json"), JSON.stringify({ private: true, dependencies: LIBRARIES }));
    await runTool("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund"], settings, draft);
    ensureHomeFolder(settings, "embedders");
    await rename(draft, folderOf(settings));
    return true;
  } catch (error) {
    if (existsSync(folderOf(settings))) return false;
    const fix = "It needs npm, and huggingface.co or a mirror in HF_ENDPOINT.";
    throw new BelayError("setup", `The local embedder was not installed (${messageOf(rootCause(error))}). ${fix}`);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

async function download(url: string, digest: string): Promise<Uint8Array> {
  const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_MS) });
  if (!response.ok) throw new Error(`${basename(url)}: HTTP ${response.status}`);
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (sha256(bytes) !== digest) throw new Error(`${basename(url)} is not the file that Belay knows`);
  return bytes;
}

/** One thread for each folder, started on first use. It takes one request at a time. */
const threads = new Map<string, Worker>();
let lastRequest: Promise<unknown> = Promise.resolve();

export function localEmbedder(settings: Settings): Embedder {
  const folder = folderOf(settings);
  if (!existsSync(folder)) {
    throw new BelayError("setup", 'The local embedder is not installed. Run "belay memory install" on this machine.');
  }
  return {
    id: "local",
    key: `local/${basename(LOCAL_MODEL)}`,
    embed(texts, signal) {
      const request = lastRequest.then(() => ask(folder, texts, signal));
      lastRequest = request.catch(() => {});
      return request;
    },
  };
}

async function ask(folder: string, texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
  signal.throwIfAborted();
  const thread = threads.get(folder) ?? startThread("server/models/embedding-thread.mjs", { folder });
  // Only a thread that has answered is used again, so that no request gets the answer to another.
  threads.delete(folder);
  thread.ref();
  try {
    // oxlint-disable-next-line unicorn/require-post-message-target-origin
    thread.postMessage(texts);
    const answer = await answerOf<Float32Array[]>(thread, MAX_SECONDS, signal);
    if (!answer.ok) {
      const fix = 'Remove "embedders" from BELAY_HOME, and run "belay memory install".';
      throw new BelayError("setup", `The local embedder ${answer.problem}. ${fix}`);
    }
    threads.set(folder, thread);
    return answer.result;
  } finally {
    thread.unref();
    if (!threads.has(folder)) await thread.terminate();
  }
}
