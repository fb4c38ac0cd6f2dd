import type { Artifact } from "@/server/run/evidence";

const MAX_PICTURES_SHOWN = 12;
const MAX_PICTURE_BYTES = 8 * 1024 * 1024;
const MAX_PICTURE_PIXELS = 40_000_000;

/** The signature, and the start of the header chunk that must follow it. */
const PNG_START = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

/** The artifacts of one check that are shown in the page. */
export function picturesAmong(artifacts: Artifact[]): Artifact[] {
  return artifacts
    .filter(({ mediaType, bytes }) => mediaType === "image/png" && bytes <= MAX_PICTURE_BYTES)
    .slice(0, MAX_PICTURES_SHOWN);
}

/** An artifact's type comes from its name, and a small file can unpack to gigabytes, so the header decides. */
export function pngSize(base64: string): { width: number; height: number } | undefined {
  const header = atob(base64.slice(0, 32));
  if (header.length < 24 || !header.startsWith(PNG_START)) return undefined;
  const view = new DataView(Uint8Array.from(header, (byte) => byte.charCodeAt(0)).buffer);
  const [width, height] = [view.getUint32(16), view.getUint32(20)];
  return width * height > 0 && width * height <= MAX_PICTURE_PIXELS ? { width, height } : undefined;
}
