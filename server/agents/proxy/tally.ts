import { MAX_CALL_ID_LENGTH, readArguments } from "@/server/models/calls";
import type { Tokens } from "@/server/models/prices";
import { MAX_REPLY_CALLS, MAX_REPLY_CHARACTERS } from "@/server/models/streamed";
import type { ModelReply, ReplyPart } from "@/server/run/values";

export interface Piece {
  type: ReplyPart["type"];
  /** Of a call: its arguments as JSON. */
  text: string;
  id?: string;
  name?: string;
}

/** What a reply has said and used so far. It keeps no more than the built-in agent would take. */
export class Tally {
  tokens: Partial<Tokens> = {};
  /** Undefined until the provider ends the reply. */
  ending: ModelReply["ending"] | undefined;
  /** An error that came in place of the reply's end. */
  error: unknown;
  /** What a later request may name as `previous_response_id`. */
  responseId: string | undefined;
  characters: number = 0;
  readonly #pieces = new Map<string, Piece>();

  /** Continues the piece that `key` names, or begins it. */
  add(key: string, piece: Piece): void {
    this.characters += piece.text.length;
    if (this.characters > MAX_REPLY_CHARACTERS) return;
    const known = this.#pieces.get(key);
    if (known) known.text += piece.text;
    else if (this.#pieces.size < 2 * MAX_REPLY_CALLS) this.#pieces.set(key, { ...piece });
  }

  /** For a piece that is sent whole, perhaps after it was streamed. */
  complete(key: string, piece: Piece): void {
    this.add(key, { ...piece, text: piece.text.slice(this.#pieces.get(key)?.text.length ?? 0) });
  }

  get isEmpty(): boolean {
    return this.#pieces.size === 0;
  }

  parts(): ReplyPart[] {
    return [...this.#pieces.values()].flatMap(({ type, text, id = "", name = "" }): ReplyPart[] => {
      if (type !== "call") return text === "" ? [] : [{ type, text }];
      const names = { id: id.slice(0, MAX_CALL_ID_LENGTH), name: name.slice(0, MAX_CALL_ID_LENGTH) };
      return [{ type, ...names, ...readArguments(text) }];
    });
  }
}
