import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "@/server/machine/package-root";

/** One folder for each release. `npm run store-release` adds one, and nothing edits it afterwards. */
export const RELEASES = join(packageRoot(), "e2e", "upgrades", "fixtures");

export const OWNER = { name: "Owner", email: "owner@example.test", password: "a test password" };
export const SECRET = { name: "EXAMPLE", value: "not-a-real-secret" };

/** What a verb prints of a finished run, by the file that keeps it. No later version may change a byte of these. */
export const PRINTED = {
  "receipt.json": ["receipt", "--json"],
  "envelope.json": ["receipt", "--dsse"],
  "trace.jsonl": ["trace", "--json"],
  "result.patch": ["diff"],
};

export function storedReleases() {
  return readdirSync(RELEASES).map((version) => {
    const path = (name) => join(RELEASES, version, name);
    const text = (name) => readFileSync(path(name), "utf8");
    return { version, path, text, json: (name) => JSON.parse(text(name)) };
  });
}
