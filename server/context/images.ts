import type { BlobStore } from "@/server/base/blobs";
import { imageTypeOf, MAX_IMAGE_BYTES } from "@/server/base/images";
import type { Message, ModelImage } from "@/server/models/model";

/** The bytes of the images that the messages name, by blob. One that no provider would take is left out. */
export async function loadImages(messages: Message[], blobs: BlobStore): Promise<Map<string, ModelImage>> {
  const results = messages.flatMap((message) => (message.role === "tool" ? message.results : []));
  const loaded = new Map<string, ModelImage>();
  for (const blob of new Set(results.flatMap(({ images = [] }) => images))) {
    const bytes = await blobs.get(blob);
    const mediaType = imageTypeOf(bytes);
    if (mediaType && bytes.length <= MAX_IMAGE_BYTES) {
      loaded.set(blob, { mediaType, base64: Buffer.from(bytes).toString("base64") });
    }
  }
  return loaded;
}
