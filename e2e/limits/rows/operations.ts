import { truncateSync } from "node:fs";
import { open } from "node:fs/promises";
import { later } from "../clock";
import { page, refused, row, served, slow, x } from "../row";
import { inFolder } from "../scratch";

// What an operator sets and runs.

export const OPERATIONS = [
  ...page("operations", "Operations", [
    refused(
      "`BELAY_LEASE_SECONDS`, from 1",
      "machine/lease-length#MAX_SECONDS",
      "",
      slow(async (n) =>
        (await import("@/server/machine/lease-length")).leaseMsOf({ env: { BELAY_LEASE_SECONDS: `${n}` } }),
      ),
    ),
    refused(
      "`BELAY_RETENTION`, or a token's lifetime",
      "retention/age#MAX_YEARS",
      "years",
      slow(async (n) => (await import("@/server/retention/age")).retentionOf({ env: {} }, `${n}y`)),
    ),
    refused(
      "The prefix of S3 keys",
      "s3/settings#MAX_PREFIX_CHARACTERS",
      "characters",
      slow(async (n) =>
        (await import("@/server/s3/settings")).readS3Settings({
          BELAY_S3_BUCKET: "bucket",
          BELAY_S3_PREFIX: x(n),
          BELAY_S3_ENDPOINT: "https://s3.example",
          BELAY_S3_ACCESS_KEY_ID: "dummy",
          BELAY_S3_SECRET_ACCESS_KEY: "dummy",
        }),
      ),
    ),
    row(
      "An outage of the database, for a command that waits on it",
      "database/outlast#PATIENCE_MINUTES * 60_000",
      "ms",
      "The command fails",
      slow(async (n) => {
        const { outlastOutage } = await import("@/server/database/outlast");
        const failures = [Object.assign(new Error("The database is starting up."), { code: "57P03" })];
        return later(n, () => outlastOutage(async () => failures.length === 0 || Promise.reject(failures.pop())));
      }),
    ),
    row(
      "A text in an exported trace",
      "telemetry/traces/attributes#MAX_CONTENT_CHARACTERS",
      "characters",
      "Cut",
      slow(async (n) => (await import("@/server/telemetry/traces/attributes")).bounded(x(n)) === x(n)),
    ),
    refused(
      "One part of a backup",
      "backup/format#MAX_PART_BYTES",
      "bytes", // Not among the slow ones, whose process has no gigabyte to spare.
      served((n) => {
        const start = `belay-backup 1\nblob a ${n}\n`;
        return inFolder({ backup: start }, async (folder) => {
          const { decodeParts } = await import("@/server/backup/format");
          truncateSync(`${folder}/backup`, start.length + n);
          const file = await open(`${folder}/backup`);
          const { value } = await decodeParts(file)
            .next()
            .finally(() => file.close());
          return value.bytes.length === n;
        });
      }),
    ),
  ]),
];
