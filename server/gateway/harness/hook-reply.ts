import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import type { HookTime } from "@/server/run/harness";
import { endingOf, succeeded } from "@/server/run/stops";
import { MAX_REPLY_BYTES, type Answered } from "./hook-sandbox";

const QUOTED_CHARACTERS = 300;

const words = z.string().trim().min(1).nullish();

/** All that a hook can say. There is no word for allowing a call, for other arguments or for another status. */
const REPLIES = {
  before: z.strictObject({ refuse: words, advice: words }),
  after: z.strictObject({ output: z.string().nullish(), advice: words }),
};

export type Reply = Partial<Record<"refuse" | "advice" | "output", string | null | undefined>>;

/** A `fault` ends a sentence that starts with the hook. `printed` is the end of its output, for whoever mends it. */
export function replyOf(when: HookTime, { outcome, stdout }: Answered): Reply | { fault: string; printed?: string } {
  const printed = oneLine(outcome.output.trim().slice(-QUOTED_CHARACTERS)) || undefined;
  if (!succeeded(outcome)) return { fault: endingOf(outcome), printed };
  if (stdout === undefined) return { fault: `printed over ${MAX_REPLY_BYTES / 2 ** 20} MiB` };
  if (stdout.trim() === "") return {};
  const parsed = REPLIES[when].safeParse(jsonIn(stdout));
  if (parsed.success) return parsed.data;
  const keys = Object.keys(REPLIES[when].shape).map((key) => `"${key}"`);
  return { fault: `printed something other than one JSON object with text under ${keys.join(" or ")}`, printed };
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
