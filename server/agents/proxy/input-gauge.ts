import { sha256 } from "@/server/base/digest";
import { TOKENS_PER_IMAGE, TOKENS_PER_REQUEST } from "@/server/models/allowance";
import type { Usage } from "@/server/run/values";
import { fields, text, type Fields } from "./json";

const REMEMBERED_REQUESTS = 16;
const REMEMBERED_RESPONSES = 1000;

/** A request's input in pieces, by their digests, each with its most tokens: no token is shorter than a byte. */
export interface Input {
  model: string;
  pieces: Map<string, number>;
  /** The tokens of the stored response that it continues. */
  carried: number;
}

/**
 * Bounds a request's input before it is sent. Its bytes alone would overstate a long conversation fourfold, so what an
 * earlier request shares with it counts as the provider counted it then.
 */
export class InputGauge {
  readonly #counted: (Input & { tokens: number })[] = [];
  readonly #responses = new Map<string, number>();

  /** Undefined when it continues a stored response that did not pass here. */
  measure(model: string, body: Fields): Input | undefined {
    const previous = text(body.previous_response_id);
    const carried = previous ? this.#responses.get(previous) : 0;
    if (carried === undefined) return undefined;
    const pieces = Object.entries(body).flatMap(([name, value]) =>
      [value].flat().map((item, index) => pieceOf(`${name} ${index}`, item)),
    );
    return { model, pieces: new Map(pieces), carried };
  }

  mostTokens(input: Input): number {
    const bounds = this.#counted
      .filter(({ model }) => model === input.model)
      .map(({ pieces, tokens }) => tokens + bytesOf(input, pieces));
    return TOKENS_PER_REQUEST + input.carried + Math.min(bytesOf(input), ...bounds);
  }

  learn(input: Input, usage: Usage, responseId: string | undefined): void {
    // Hidden reasoning goes back too, and only the usage knows its size.
    const tokens = (usage.estimated ? this.mostTokens(input) : usage.inputTokens) + usage.outputTokens;
    if (this.#counted.push({ ...input, tokens }) > REMEMBERED_REQUESTS) this.#counted.shift();
    if (responseId) this.#responses.set(responseId, tokens);
    const [oldest = ""] = this.#responses.keys();
    if (this.#responses.size > REMEMBERED_RESPONSES) this.#responses.delete(oldest);
  }
}

/** The size of the pieces that are not among `known`. */
export function bytesOf({ pieces }: Input, known?: Input["pieces"]): number {
  return [...pieces].reduce((total, [digest, bytes]) => total + (known?.has(digest) ? 0 : bytes), 0);
}

function pieceOf(place: string, item: unknown): [digest: string, bytes: number] {
  let images = 0;
  const json = JSON.stringify(item, (name, value: unknown) => {
    // Clients move this mark along the conversation.
    if (name === "cache_control") return undefined;
    if (!isImage(value)) return value;
    images += 1;
    return null;
  });
  return [sha256(`${place} ${json}`), Buffer.byteLength(json) + images * TOKENS_PER_IMAGE];
}

function isImage(value: unknown): boolean {
  const { data, media_type, mimeType, mime_type, image_url } = fields(value);
  if (text(fields(image_url).url ?? image_url).startsWith("data:image/")) return true;
  return typeof data === "string" && text(media_type ?? mimeType ?? mime_type).startsWith("image/");
}
