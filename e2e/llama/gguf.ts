/**
 * Repacks SmolLM2 from its publisher's files as GGUF, with the weights unchanged. llama.cpp's own converter needs
 * PyTorch, which is many times the size of the model.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";

const ALIGNMENT = 32;
const TENSOR_TYPES = { f32: 0, bf16: 30 };
const TOKEN_TYPES = { normal: 1, control: 3 };
const NAMES = {
  "model.embed_tokens": "token_embd",
  "model.norm": "output_norm",
  "model.layers": "blk",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

export const SOURCE_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"];

const bytes = (array) => Buffer.from(array.buffer);
const u32 = (value) => bytes(Uint32Array.of(value));
const u64 = (value) => bytes(BigUint64Array.of(BigInt(value)));
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const aligned = (buffer) => Buffer.concat([buffer], Math.ceil(buffer.length / ALIGNMENT) * ALIGNMENT);

/** A value of the header, after the number of its type. */
const as = {
  whole: (value) => [u32(4), u32(value)],
  real: (value) => [u32(6), bytes(Float32Array.of(value))],
  flag: (value) => [u32(7), Buffer.of(Number(value))],
  text: (value) => [u32(8), string(value)],
  texts: (values) => [u32(9), u32(8), u64(values.length), Buffer.concat(values.map(string))],
  wholes: (values) => [u32(9), u32(5), u64(values.length), bytes(Int32Array.from(values))],
};

export function ggufOf(folder) {
  const [config, tokenizer, { chat_template }] = SOURCE_FILES.slice(0, 3).map((name) =>
    JSON.parse(readFileSync(join(folder, name), "utf8")),
  );
  const fields = Object.entries(headerOf(config, tokenizer, chat_template));
  const tensors = tensorsOf(readFileSync(join(folder, "model.safetensors")), config);
  const head = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(fields.length)];
  head.push(...fields.flatMap(([name, value]) => [string(name), ...value]));
  let offset = 0;
  for (const { name, shape, type, data } of tensors) {
    head.push(string(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset));
    offset += data.length;
  }
  return Buffer.concat([aligned(Buffer.concat(head)), ...tensors.map(({ data }) => data)]);
}

function headerOf(config, { model, added_tokens }, template) {
  const tokens = [];
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  const special = new Set(added_tokens.map(({ id }) => id));
  return {
    "general.architecture": as.text("llama"),
    "llama.context_length": as.whole(config.max_position_embeddings),
    "llama.embedding_length": as.whole(config.hidden_size),
    "llama.feed_forward_length": as.whole(config.intermediate_size),
    "llama.block_count": as.whole(config.num_hidden_layers),
    "llama.attention.head_count": as.whole(config.num_attention_heads),
    "llama.attention.head_count_kv": as.whole(config.num_key_value_heads),
    "llama.attention.layer_norm_rms_epsilon": as.real(config.rms_norm_eps),
    "llama.rope.freq_base": as.real(config.rope_theta),
    "tokenizer.ggml.model": as.text("gpt2"),
    "tokenizer.ggml.pre": as.text("smollm"),
    "tokenizer.ggml.tokens": as.texts(tokens),
    "tokenizer.ggml.token_type": as.wholes(tokens.map((_, id) => TOKEN_TYPES[special.has(id) ? "control" : "normal"])),
    "tokenizer.ggml.merges": as.texts(model.merges.map((merge) => [merge].flat().join(" "))),
    "tokenizer.ggml.bos_token_id": as.whole(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": as.whole(config.eos_token_id),
    "tokenizer.ggml.add_bos_token": as.flag(false),
    "tokenizer.chat_template": as.text(template),
  };
}

function tensorsOf(file, config) {
  const start = 8 + Number(file.readBigUInt64LE(0));
  const listed = Object.entries(JSON.parse(file.toString("utf8", 8, start))).filter(
    ([name]) => name !== "__metadata__",
  );
  return listed.map(([source, { dtype, shape, data_offsets }]) => {
    if (dtype !== "BF16") throw new Error(`${source} is ${dtype}, not BF16.`);
    const name = Object.entries(NAMES).reduce((text, [from, to]) => text.replace(from, to), source);
    const data = file.subarray(start + data_offsets[0], start + data_offsets[1]);
    if (shape.length === 1) return { name, shape, type: TENSOR_TYPES.f32, data: aligned(widened(data)) };
    const headRows = config.hidden_size / config.num_attention_heads;
    const ordered = /attn_[qk]\./.test(name) ? interleaved(data, shape[0], headRows) : data;
    return { name, shape, type: TENSOR_TYPES.bf16, data: aligned(ordered) };
  });
}

/** A bfloat16 is the upper half of a float32. */
function widened(data) {
  return bytes(Uint32Array.from({ length: data.length / 2 }, (_, index) => data.readUInt16LE(2 * index) << 16));
}

/** llama.cpp rotates neighbouring rows of a head together, where the source pairs its two halves. */
function interleaved(data, rows, headRows) {
  const size = data.length / rows;
  return Buffer.concat(
    Array.from({ length: rows }, (_, row) => {
      const within = row % headRows;
      const from = row - within + Math.floor(within / 2) + (within % 2) * (headRows / 2);
      return data.subarray(from * size, (from + 1) * size);
    }),
  );
}
