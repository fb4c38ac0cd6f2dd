import type { ModelFailure, ModelReply, ReplyPart } from "@/server/run/values";
import type { Price } from "./prices";

export type Message =
  | { role: "user"; text: string }
  | { role: "assistant"; parts: ReplyPart[] }
  | { role: "tool"; results: ResultMessage[] };

export interface ResultMessage {
  callId: string;
  name: string;
  output: string;
  isError: boolean;
  /** Blobs. */
  images?: string[] | undefined;
}

export interface ModelImage {
  mediaType: string;
  base64: string;
}

export interface ToolDescription {
  name: string;
  description: string;
  /** JSON Schema of the arguments. */
  input: Record<string, unknown>;
}

export interface ModelRequest {
  /** The run's turn, from 1. */
  turn: number;
  system: string;
  messages: Message[];
  tools: ToolDescription[];
  /** By blob. The model is told of an image that is missing here. */
  images?: ReadonlyMap<string, ModelImage> | undefined;
  maxOutputTokens?: number | undefined;
  /** What the reply has to be: a call, or the first tool's arguments as text, which a model with no tools can give. */
  forced?: "call" | "json" | undefined;
}

export type ModelResult = { ok: true; reply: ModelReply } | { ok: false; failure: ModelFailure; mayBeBilled?: boolean };

export interface Tariff {
  model: string;
  /** Undefined when it is unknown. */
  price: Price | undefined;
  /** The most tokens to ask for in one reply. */
  outputLimit: number;
}

export interface Model {
  /** Absent for a scripted model, which costs nothing. */
  tariff?: Tariff | undefined;
  /** One request and no retry. A half-received reply is a failure. Rejects only when `signal` aborts. */
  reply(request: ModelRequest, signal: AbortSignal): Promise<ModelResult>;
}
