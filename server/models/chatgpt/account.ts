import { readFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { BelayError, codeOf } from "@/server/base/errors";
import { ensureHomeFolder } from "@/server/machine/home";
import { withLock } from "@/server/machine/lock.mjs";
import { writePrivateFile } from "@/server/machine/private-file";
import type { Settings } from "@/server/machine/settings";

/** Not under `keys`, which is backed up: a refresh token works once, so a copy of it is of no use. */
const FOLDER = "chatgpt";

const accountSchema = z.object({
  issuer: z.string(),
  /** What OpenAI registered Belay as for this account. It outlasts a sign-out. */
  clientId: z.string(),
  subject: z.string(),
  email: z.string().optional(),
  tokens: z.object({ access: z.string(), refresh: z.string(), expiresAt: z.number() }).optional(),
});
export type Account = z.infer<typeof accountSchema>;
export type PlanTokens = NonNullable<Account["tokens"]>;

export function chatGptFile(settings: Settings, name: string): string {
  return join(ensureHomeFolder(settings, FOLDER), name);
}

export function readAccount({ home }: Settings): Account | undefined {
  const file = join(home, FOLDER, "account.json");
  try {
    return accountSchema.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new BelayError("bad_input", `${file} cannot be read. Delete it, and run "belay chatgpt login".`);
  }
}

/** One process at a time, since two that spend the same refresh token end the sign-in. */
export function changeAccount<Changed extends Account | undefined>(
  settings: Settings,
  change: (account: Account | undefined) => Changed | Promise<Changed>,
): Promise<Changed> {
  return withLock(chatGptFile(settings, "lock"), async () => {
    const before = readAccount(settings);
    const after = await change(before);
    if (after !== before) await writePrivateFile(chatGptFile(settings, "account.json"), JSON.stringify(after), rename);
    return after;
  });
}
