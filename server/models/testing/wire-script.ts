export type WireFormat = "anthropic" | "openai" | "google" | "compatible";

export interface ScriptedCall {
  tool: string;
  /** The group of tools that it is in. Only OpenAI's Responses format has them. */
  namespace?: string;
  args?: unknown;
  /** Sent in place of `args`, as it is. */
  rawArgs?: string;
  /** An empty id is left out where the format allows. */
  id?: string;
}

/** `inputTokens` includes the cached ones. Only Anthropic's and OpenAI's formats report cache writes. */
export interface ScriptedUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
}

export interface ScriptedReply {
  text?: string;
  reasoning?: string;
  calls?: ScriptedCall[];
  /** Default: 100 tokens in and 20 out. Null: the server does not count. */
  usage?: ScriptedUsage | null;
  ending?: "complete" | "cut_off" | "refused";
}

/** A fault strikes once the turn's text and calls are sent, in place of the events that finish the reply. */
export interface ScriptedFault extends ScriptedReply {
  fault: "reset" | "silence" | "early_end" | "error_event";
}

export interface ScriptedStatus {
  status: number;
  /** Text as it is, anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
}

export type ScriptedTurn = ScriptedReply | ScriptedStatus | ScriptedFault;

export interface SeenRequest {
  format: WireFormat;
  model: string;
  // Tests reach into four different formats.
  // oxlint-disable-next-line typescript/no-explicit-any
  body: any;
  text: string;
  toolResults: string[];
}
