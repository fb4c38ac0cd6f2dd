import { unless } from "../../probes";
import { many, page, refused, row, served, slow, x } from "../../row";
import { inFolder } from "../../scratch";
import { finished } from "./common";

export const SIGNING_ROWS = page("signing", "Signing", [
  row(
    "An envelope",
    "signing/envelope#MAX_ENVELOPE_BYTES",
    "bytes",
    "Not valid",
    served(async (n, world) => {
      const envelope = (await world.site.belay("receipt", (await finished(world)).runId, "--dsse")).stdout;
      const key = (await world.site.belay("key")).stdout;
      return inFolder(
        { envelope: envelope.padStart(n) },
        async (folder) => (await world.site.belay("verify", `${folder}/envelope`, `--key=${key}`)).code === 0,
      );
    }),
  ),
  refused(
    "A file of keys",
    "signing/key-text#MAX_KEY_FILE_BYTES",
    "bytes",
    slow((n) =>
      inFolder({ key: x(n) }, async (folder) =>
        (await import("@/server/signing/key-text")).keyText(`${folder}/key`, "--key"),
      ),
    ),
  ),
  ...[
    ["The contract's text", "contract"],
    ["One event", "event"],
    ["One blob", "blob"],
  ].map(([what, kind]) =>
    refused(
      `${what} in a bundle`,
      `signing/frames#MAX_FRAME_BYTES.${kind}`,
      "bytes",
      slow(async (n) => (await import("@/server/signing/frames")).frame(kind, new Uint8Array(n))),
    ),
  ),
  row(
    "The events of one run in a bundle",
    "engine/bundle-open#MAX_JOURNAL_MB * 2 ** 20",
    "bytes",
    "Not valid",
    slow(async (n) => {
      const { readChain } = await import("@/server/engine/bundle-open");
      // The events share one buffer, and the last has the odd bytes.
      const bytes = Buffer.from('"prev":"a"'.padEnd(2 ** 21));
      const sizes = [...many(Math.floor(n / 2 ** 20) - 1, () => 2 ** 20), 2 ** 20 + (n % 2 ** 20)];
      const events = sizes.map((size) => ({ digest: "a", bytes: bytes.subarray(0, size) }));
      return unless(/over the limit/, () =>
        readChain({ take: async () => events.shift() }, { runId: "a", journalHead: { seq: sizes.length, hash: "a" } }),
      );
    }),
  ),
]);
