import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import type { BlobStore } from "@/server/base/blobs";
import { boundText } from "@/server/base/bounded-text";
import { imageTypeOf, MAX_IMAGE_BYTES } from "@/server/base/images";
import { parseJson } from "@/server/base/json";
import { MAX_KEPT_BYTES } from "@/server/base/shelf";
import type { Image } from "@/server/run/records";
import type { Sent } from "../outside/source";
import { mapTexts } from "./json";

const MAX_IMAGES = 4;
const MAX_TEXT_RESULT_BYTES = 30_000;
const MAX_RESULT_BYTES = 64 * 1024;

export interface Reading {
  redact(text: string): string;
  blobs: BlobStore;
}

/** A tool's result as text, images and data. All of it is redacted, and then bounded. */
export async function readResult(
  { content = [], structuredContent }: CallToolResult,
  { redact, blobs }: Reading,
): Promise<Pick<Sent, "output" | "images" | "result">> {
  const images: Image[] = [];
  const lines: string[] = [];
  for (const block of content) {
    if (block.type !== "image") {
      lines.push(textIn(block));
      continue;
    }
    const bytes = Buffer.from(block.data, "base64");
    const mediaType = imageTypeOf(bytes);
    const why = mediaType ? whyLeftOut(bytes, images.length, redact) : "it is not PNG, JPEG, GIF or WebP";
    if (mediaType && !why) images.push({ blob: await blobs.put(bytes), mediaType });
    lines.push(`[An image of ${bytes.length} bytes${why ? `, left out because ${why}` : ""}.]`);
  }

  const text = lines.join("\n");
  const data = mapTexts(structuredContent ?? jsonIn(text), redact);
  const json = data === undefined ? undefined : redact(JSON.stringify(data));
  const lacksText = !content.some((block) => block.type === "text" && block.text.trim() !== "");
  const structured = lacksText && structuredContent !== undefined && (json ?? "[Data nested over 64 deep, left out.]");
  const output = boundText([redact(text), structured].filter(Boolean).join("\n"), MAX_KEPT_BYTES);
  return {
    output: output || undefined,
    images: images.length > 0 ? images : undefined,
    result:
      json !== undefined && Buffer.byteLength(json) <= MAX_RESULT_BYTES
        ? data
        : boundText(output, MAX_TEXT_RESULT_BYTES) || undefined,
  };
}

function whyLeftOut(bytes: Buffer, earlier: number, redact: Reading["redact"]): string | undefined {
  if (earlier >= MAX_IMAGES) return `a result shows ${MAX_IMAGES} at most`;
  if (bytes.length > MAX_IMAGE_BYTES) return `it is over ${MAX_IMAGE_BYTES} bytes`;
  const asText = bytes.toString();
  return redact(asText) === asText ? undefined : "it holds a secret";
}

function textIn(block: Exclude<ContentBlock, { type: "image" }>): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "audio":
      return `[Audio, ${block.mimeType}, ${Buffer.byteLength(block.data, "base64")} bytes, left out.]`;
    case "resource_link":
      return `[A link to the resource ${block.uri}: ${[block.name, block.description].filter(Boolean).join(". ")}]`;
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return `[The resource ${resource.uri}:]\n${resource.text}`;
      const size = Buffer.byteLength(resource.blob, "base64");
      return `[The resource ${resource.uri}, ${resource.mimeType ?? "binary"}, ${size} bytes, left out.]`;
    }
  }
}

/** Servers from before structured content put their data in text. */
function jsonIn(text: string): unknown {
  if (text.length > MAX_RESULT_BYTES || !/^\s*[{[]/.test(text)) return undefined;
  return parseJson(text);
}
