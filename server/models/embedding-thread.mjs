// Runs on a thread of its own, so that a worker's other runs go on meanwhile. Its libraries lie in `folder`.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { parentPort, workerData } from "node:worker_threads";

/** What the model was trained with. */
const MAX_TOKENS = 256;

const { folder } = workerData;
const load = createRequire(join(folder, "package.json"));
const { env, InferenceSession, Tensor } = load("onnxruntime-web");
const { Tokenizer } = load("@huggingface/tokenizers");

env.wasm.numThreads = 1;
const tokenizer = new Tokenizer(load("./tokenizer.json"), load("./tokenizer_config.json"));
const session = await InferenceSession.create(readFileSync(join(folder, "model_quantized.onnx")));

/**
 * The sum of the tokens' vectors. Texts go one by one, so none is padded and none depends on another.
 * @param {string} text
 */
async function embed(text) {
  /** @type {number[]} */
  const all = tokenizer.encode(text).ids;
  const ids = all.length > MAX_TOKENS ? all.toSpliced(MAX_TOKENS - 1, all.length - MAX_TOKENS) : all;
  /** @param {(id: number) => bigint} valueOf */
  const tensorOf = (valueOf) => new Tensor("int64", BigInt64Array.from(ids, valueOf), [1, ids.length]);
  const { last_hidden_state: states } = await session.run({
    input_ids: tensorOf((id) => BigInt(id)),
    attention_mask: tensorOf(() => 1n),
    token_type_ids: tensorOf(() => 0n),
  });
  const sum = new Float32Array(states.dims[2]);
  for (const [index, value] of states.data.entries()) sum[index % sum.length] += value;
  return sum;
}

parentPort?.on("message", async (texts) => {
  const vectors = [];
  for (const text of texts) vectors.push(await embed(text));
  // oxlint-disable-next-line unicorn/require-post-message-target-origin
  parentPort?.postMessage(vectors);
});
