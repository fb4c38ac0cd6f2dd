import { createHash } from "node:crypto";
import type { HashName } from "./objects";

const HEADER_BYTES = 12;
const COUNT_AT = 8;
const TRAILER_BYTES = { sha1: 20, sha256: 32 };

/**
 * One git pack with the objects of several, in their order. A delta names its base by id or by the distance back to
 * it, so the objects themselves need no change.
 */
export function joinPacks(packs: Uint8Array[], hash: HashName): Buffer {
  const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0", "latin1");
  const counts = packs.map((pack) => new DataView(pack.buffer, pack.byteOffset).getUint32(COUNT_AT));
  header.writeUInt32BE(
    counts.reduce((sum, count) => sum + count, 0),
    COUNT_AT,
  );
  const parts = [header, ...packs.map((pack) => pack.subarray(HEADER_BYTES, -TRAILER_BYTES[hash]))];
  const trailer = parts.reduce((sum, part) => sum.update(part), createHash(hash)).digest();
  return Buffer.concat([...parts, trailer]);
}
