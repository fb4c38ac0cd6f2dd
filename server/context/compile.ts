import { sha256 } from "@/server/base/digest";
import type { Message, ToolDescription } from "@/server/models/model";
import type { RequestMark } from "@/server/run/context-events";
import type { RunState, Turn } from "@/server/run/state";
import { droppedCount } from "@/server/run/turns";
import { budgetOf, bytesOf, windowOf, type Budget } from "./budget";
import { openingOf, type Opening } from "./opening";
import { paragraphs } from "./part";
import { systemPromptOf } from "./system-prompt";
import { messagesOf } from "./turn";

/** What a provider's format puts around each text, call, result and tool. */
const FRAME_BYTES = 60;
/** Roughly what an image costs, in bytes of text. */
const IMAGE_BYTES = 6000;
const DIGEST_CHARACTERS = 16;

/** A request, and what it is made of. */
export interface Context extends Pick<RequestMark, "digest" | "bytes"> {
  system: string;
  messages: Message[];
  budget: Budget;
  start: Start;
}

/** All that comes before the turns. */
export interface Start extends Block {
  system: string;
  opening: Opening;
  tools: ToolDescription[];
  toolBytes: number;
  /** Of the system prompt, the tools and the parts that are never cut. */
  uncutBytes: number;
  window: number;
}

interface Block {
  messages: Message[];
  bytes: number;
  /** Of this block and all before it, as they were when `after` was the digest of the block before. */
  digest: string;
  after?: string;
}

/** The fold replaces what changes, so each state's start and each turn is put into words, weighed and hashed once. */
const starts = new WeakMap<RunState, Start>();
const blocks = new WeakMap<Turn, Block>();

/**
 * The model's view of the run: a pure function of the state, the tools and a window in tokens. Between compactions it
 * only grows at the end, so providers can cache it. Its cost depends on the window, and not on the run's length.
 */
export function compileContext(run: RunState, tools: ToolDescription[] = [], window: number = windowOf(run)): Context {
  const start = startOf(run.context.briefedAs ?? run, tools, window);
  const messages = [...start.messages];
  let { bytes, digest } = start;
  for (let index = droppedCount(run.turns); index < run.turns.length; index += 1) {
    const block = blockOf(run.turns[index]!);
    if (block.after !== digest) Object.assign(block, { after: digest, digest: digestOf(digest, block.messages) });
    for (const message of block.messages) messages.push(message);
    bytes += block.bytes;
    digest = block.digest;
  }
  return { system: start.system, messages, bytes, digest, budget: budgetOf(run, window), start };
}

export function blockOf(turn: Turn): Block {
  let block = blocks.get(turn);
  if (!block) {
    const messages = messagesOf(turn);
    blocks.set(turn, (block = { messages, bytes: weightOf(messages), digest: "" }));
  }
  return block;
}

function startOf(run: RunState, tools: ToolDescription[], window: number): Start {
  const known = starts.get(run);
  if (known?.window === window && areSame(known.tools, tools)) return known;

  const system = systemPromptOf(run);
  const described = JSON.stringify(tools);
  const toolBytes = Buffer.byteLength(described) + tools.length * FRAME_BYTES;
  const fixedBytes = bytesOf(system) + toolBytes;
  const opening = openingOf(run, budgetOf(run, window), fixedBytes + FRAME_BYTES);
  const messages: Message[] = [{ role: "user", text: paragraphs(opening.sections.map(({ text }) => text)) }];
  const digest = digestOf(system + described, messages);
  const uncutBytes = fixedBytes + opening.uncutBytes;
  const start = {
    system,
    opening,
    tools,
    toolBytes,
    uncutBytes,
    window,
    messages,
    bytes: fixedBytes + weightOf(messages),
    digest,
  };
  starts.set(run, start);
  return start;
}

function areSame(one: ToolDescription[], other: ToolDescription[]): boolean {
  const isSame = ({ name, description, input }: ToolDescription, index: number): boolean =>
    name === other[index]?.name && description === other[index].description && input === other[index].input;
  return one.length === other.length && one.every(isSame);
}

function weightOf(messages: Message[]): number {
  const images = messages.flatMap((message) =>
    message.role === "tool" ? message.results.flatMap((result) => result.images ?? []) : [],
  );
  const pieces = messages.flatMap(piecesOf);
  return Buffer.byteLength(JSON.stringify(pieces)) + pieces.length * FRAME_BYTES + images.length * IMAGE_BYTES;
}

function digestOf(before: string, messages: Message[]): string {
  return sha256(before + JSON.stringify(messages.map(piecesOf))).slice(0, DIGEST_CHARACTERS);
}

/** As lists, because reading an event back from the journal may put its keys in another order. */
function piecesOf(message: Message): unknown[][] {
  switch (message.role) {
    case "user":
      return [[message.text]];
    case "assistant":
      return message.parts.map((part) =>
        part.type === "call"
          ? [part.id, part.name, part.args, part.providerData]
          : [part.type, part.text, part.providerData],
      );
    case "tool":
      return message.results.map(({ callId, name, output, isError, images }) => [
        callId,
        name,
        output,
        isError,
        images,
      ]);
  }
}
