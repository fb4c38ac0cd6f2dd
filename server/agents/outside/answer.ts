import { oneLine } from "@/server/base/visible";
import { wordsOf } from "@/server/context/turn";
import { nestsTooDeeply } from "@/server/models/calls";
import type { CallResult, Image } from "@/server/run/records";
import type { ToolCall } from "@/server/run/values";

const MAX_NAME_CHARACTERS = 200;

/** What an outside agent is told in reply to a call. */
export interface Answer {
  text: string;
  isError?: boolean | undefined;
  images?: Image[] | undefined;
}

/** A call as the journal can hold it. The gateway refuses one that had to be cut. */
export function askedCall(name: string, args: unknown): Omit<ToolCall, "id"> {
  return {
    name: oneLine(name, MAX_NAME_CHARACTERS),
    ...(nestsTooDeeply(args) ? { args: "", malformed: true } : { args }),
  };
}

export function answerOf(result: CallResult): Answer {
  const images = result.shown === undefined ? result.images : undefined;
  return { text: wordsOf(result), isError: result.status !== "ok", images };
}
