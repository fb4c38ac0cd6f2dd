import { onTestFinished } from "vitest";
import type { BlobStore } from "@/server/base/blobs";
import { sha256 } from "@/server/base/digest";
import { readSettings } from "@/server/machine/settings";
import { type ModelFailure, type ModelReply, modelReplySchema, type ReplyPart } from "@/server/run/values";
import type { Message, Model, ModelRequest } from "../model";
import { openModel } from "../open";
import { resolveModel } from "../resolve";
import { startWireServer, type WireScript, type WireServer } from "./wire-server";

export const MODEL_IDS = [
  "anthropic/claude-sonnet-4-5",
  "openai/gpt-5",
  "google/gemini-2.5-pro",
  "compatible/org/local-model",
];

export const TASK: Message = { role: "user", text: "Fix the bug." };

export function memoryBlobs(): BlobStore {
  const blobs = new Map<string, Uint8Array>();
  return {
    async put(bytes) {
      blobs.set(sha256(bytes), bytes);
      return sha256(bytes);
    },
    async get(digest) {
      const bytes = blobs.get(digest);
      if (!bytes) throw new Error(`No blob ${digest}.`);
      return bytes;
    },
  };
}

export async function serve(script: WireScript): Promise<WireServer> {
  const server = await startWireServer(script);
  onTestFinished(() => server.close());
  return server;
}

export async function open(id: string, env: Record<string, string | undefined>): Promise<Model> {
  const context = { settings: readSettings(env), blobs: memoryBlobs() };
  return openModel(await resolveModel({ id, directory: undefined, ...context }), context);
}

export async function scripted(
  id: string,
  script: WireScript,
  env: Record<string, string | undefined> = {},
): Promise<{ model: Model; server: WireServer }> {
  const server = await serve(script);
  return { model: await open(id, { ...server.env, ...env }), server };
}

export function requestOf(messages: Message[] = [TASK], turn: number = 1): ModelRequest {
  const input = {
    type: "object",
    properties: { path: { type: "string" }, limit: { type: "number" } },
    required: ["path"],
  };
  return { turn, system: "Be careful.", messages, tools: [{ name: "read_file", description: "Reads a file.", input }] };
}

/** The reply as it comes back from the journal. */
export async function replyOf(model: Model, messages?: Message[], turn?: number): Promise<ModelReply> {
  const result = await model.reply(requestOf(messages, turn), new AbortController().signal);
  if (!result.ok) throw new Error(result.failure.message);
  return modelReplySchema.parse(JSON.parse(JSON.stringify(result.reply)));
}

export async function failureOf(model: Model, turn?: number): Promise<ModelFailure> {
  const result = await model.reply(requestOf(undefined, turn), new AbortController().signal);
  if (result.ok) throw new Error(`Expected a failure, got ${JSON.stringify(result.reply).slice(0, 500)}`);
  return result.failure;
}

export function callsOf(parts: ReplyPart[]): Extract<ReplyPart, { type: "call" }>[] {
  return parts.filter((part) => part.type === "call");
}

/** The reply, and one result for each of its calls. */
export function answered(parts: ReplyPart[], output: string = "ok"): Message[] {
  const results = callsOf(parts).map(({ id, name }) => ({ callId: id, name, output, isError: false }));
  return [
    { role: "assistant", parts },
    results.length > 0 ? { role: "tool", results } : { role: "user", text: "Go on." },
  ];
}
