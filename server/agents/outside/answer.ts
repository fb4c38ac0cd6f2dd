import { wordsOf } from "@/server/context/compile";
import type { CallResult, Image } from "@/server/run/records";

/** What an outside agent is told in reply to a call. */
export interface Answer {
  text: string;
  isError?: boolean | undefined;
  images?: Image[] | undefined;
}

export function answerOf(result: CallResult): Answer {
  return { text: wordsOf(result), isError: result.status !== "ok", images: result.images };
}
