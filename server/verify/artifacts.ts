import { extname } from "node:path";
import type { BlobStore } from "@/server/base/blobs";
import type { Artifact } from "@/server/run/evidence";

const MEDIA_TYPES: Record<string, string> = {
  ".csv": "text/csv",
  ".html": "text/html",
  ".jpeg": "image/jpeg",
  ".jpg": "image/jpeg",
  ".json": "application/json",
  ".log": "text/plain",
  ".md": "text/markdown",
  ".pdf": "application/pdf",
  ".png": "image/png",
  ".sarif": "application/sarif+json",
  ".tap": "text/plain",
  ".txt": "text/plain",
  ".xml": "application/xml",
};

export async function saveArtifact(blobs: BlobStore, name: string, bytes: Uint8Array): Promise<Artifact> {
  const mediaType = MEDIA_TYPES[extname(name).toLowerCase()] ?? "application/octet-stream";
  return { name, mediaType, digest: await blobs.put(bytes), bytes: bytes.length };
}
