import type { ModelReply, ReplyPart } from "@/server/run/values";
import { readArguments } from "./calls";
import type { SdkFinish, SdkStreamPart } from "./sdk";
import { DROPPED_CALL, endingNamed } from "./stop-reasons";

type ProviderData = ReplyPart["providerData"];
type Ending = ModelReply["ending"];

interface Block {
  type: ReplyPart["type"];
  id: string;
  name: string;
  /** The text, or a call's raw arguments, as streamed. */
  text: string;
  /** A call's arguments, once the SDK has seen its end. */
  input?: string;
  providerData?: ProviderData;
}

/** A reply while its stream is being read. */
export class ReplyDraft {
  readonly #blocks: Block[] = [];
  /** The newest block of each type and id. Providers reuse ids within a reply. */
  readonly #latest = new Map<string, Block>();
  #characters = 0;
  #calls = 0;
  #finish: SdkFinish | undefined;

  get characters(): number {
    return this.#characters;
  }

  get calls(): number {
    return this.#calls;
  }

  get finish(): SdkFinish | undefined {
    return this.#finish;
  }

  add(part: SdkStreamPart): void {
    switch (part.type) {
      case "text-start":
        return this.#extend(this.#start("text", part.id), "", part.providerMetadata);
      case "reasoning-start":
        return this.#extend(this.#start("reasoning", part.id), "", part.providerMetadata);
      case "tool-input-start":
        return this.#extend(this.#start("call", part.id, part.toolName), "", part.providerMetadata);
      case "text-delta":
        return this.#extend(this.#block("text", part.id), part.delta, part.providerMetadata);
      case "reasoning-delta":
        return this.#extend(this.#block("reasoning", part.id), part.delta, part.providerMetadata);
      case "tool-input-delta":
        return this.#extend(this.#block("call", part.id), part.delta, part.providerMetadata);
      case "text-end":
        return this.#extend(this.#block("text", part.id), "", part.providerMetadata);
      case "reasoning-end":
        return this.#extend(this.#block("reasoning", part.id), "", part.providerMetadata);
      case "tool-call":
        return this.#endCall(part);
      case "finish":
        this.#finish = part;
        if (DROPPED_CALL.test(part.finishReason.raw ?? "")) {
          const text = String(part.providerMetadata?.google?.finishMessage ?? "");
          this.#extend(this.#start("call", "", "unreadable_call"), text, undefined);
        }
    }
  }

  /** Undefined when the stream did not end as a whole reply does. */
  ending(): Ending | undefined {
    const { unified, raw = "" } = this.#finish?.finishReason ?? {};
    if (unified === "length") return "cut_off";
    if (unified === "content-filter") return "refused";
    // The SDKs know only some of the providers' words, and take a paused turn for a finished one.
    return endingNamed(raw) ?? (unified === "stop" || unified === "tool-calls" ? "complete" : undefined);
  }

  parts(nextCallId: (proposed: string) => string): ReplyPart[] {
    const cutOff = this.ending() === "complete" ? undefined : this.#blocks.at(-1);
    return this.#blocks.flatMap((block): ReplyPart[] => {
      const { type, text, input } = block;
      // The copy drops `undefined`, so a reply is the same before and after the journal stores it.
      const data = block.providerData && { providerData: JSON.parse(JSON.stringify(block.providerData)) };
      if (type !== "call") return text || (type === "reasoning" && data) ? [{ type, text, ...data }] : [];
      // A call that was ended before its first argument is not a call without arguments.
      const unfinished = input === undefined || (block === cutOff && text === "" && /^(\{\})?$/.test(input));
      const args = unfinished ? { args: text, malformed: true } : readArguments(input);
      return [{ type, id: nextCallId(block.id), name: block.name, ...args, ...data }];
    });
  }

  #start(type: Block["type"], id: string, name: string = ""): Block {
    const block: Block = { type, id, name, text: "" };
    this.#blocks.push(block);
    this.#latest.set(`${type} ${id}`, block);
    this.#characters += id.length + name.length;
    if (type === "call") this.#calls++;
    return block;
  }

  #block(type: Block["type"], id: string): Block {
    return this.#latest.get(`${type} ${id}`) ?? this.#start(type, id);
  }

  #extend(block: Block, text: string, data: ProviderData): void {
    block.text += text;
    this.#characters += text.length;
    for (const [provider, values] of Object.entries(data ?? {})) {
      block.providerData = { ...block.providerData, [provider]: { ...block.providerData?.[provider], ...values } };
    }
  }

  #endCall({ toolCallId, toolName, input, providerMetadata }: Extract<SdkStreamPart, { type: "tool-call" }>): void {
    const block =
      this.#blocks.find(({ type, id, input: ended }) => type === "call" && id === toolCallId && ended === undefined) ??
      this.#start("call", toolCallId);
    this.#characters += Math.max(0, input.length - block.text.length);
    block.name = toolName;
    block.input = input;
    this.#extend(block, "", providerMetadata);
  }
}
