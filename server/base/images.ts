/** Anthropic's limit is 5 MiB of base64, and it is the lowest. */
export const MAX_IMAGE_BYTES: number = 3.75 * 1024 * 1024;

const SIGNATURES: Record<string, RegExp> = {
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^474946383[79]61/,
  "image/webp": /^52494646.{8}57454250/,
};

/** The type that the bytes have, whatever their sender claimed. Never one that can hold a script, as SVG can. */
export function imageTypeOf(bytes: Uint8Array): string | undefined {
  const head = Buffer.from(bytes.subarray(0, 12)).toString("hex");
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(head))?.[0];
}
