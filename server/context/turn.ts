import { boundText } from "@/server/base/bounded-text";
import { onShelf, turnFile } from "@/server/base/shelf";
import { oneLine } from "@/server/base/visible";
import type { Message, ResultMessage } from "@/server/models/model";
import { listed } from "@/server/receipt/not-verified";
import { callsOf, textOf, writtenCalls } from "@/server/run/calls";
import type { CallResult } from "@/server/run/records";
import type { Turn } from "@/server/run/state";
import { messageText } from "./messages";
import { paragraphs } from "./part";
import { asData } from "./untrusted";

const PATH_CHARACTERS = 200;

const REBUILT =
  "The workspace was built again from your last checkpoint. Your changes are kept. Background jobs have ended, and ignored files are as set-up left them.";

/** One turn as the model sees it. Every call is followed by its result, whatever has been cut from that. */
export function messagesOf(turn: Turn): Message[] {
  const calls = writtenCalls(turn.reply);
  const shown = shownResults(turn);
  const results = calls.flatMap(({ id }) => shown.filter(({ callId }) => callId === id));
  return [
    { role: "assistant", parts: turn.reply.parts },
    calls.length > 0
      ? { role: "tool", results: results.map(resultMessage) }
      : { role: "user", text: answerToWords(turn) },
    ...afterwords(turn).map((text): Message => ({ role: "user", text })),
  ];
}

/** One turn as plain text, for the shelf and the summariser. `bytes` bounds each of its pieces. */
export function transcriptOf(turn: Turn, bytes: number = Infinity): string {
  const bound = (text: string): string => (bytes === Infinity ? text : boundText(text, bytes));
  const calls = callsOf(turn.reply, turn.number).map(({ id, name, args }) => {
    const result = turn.results.find(({ callId }) => callId === id);
    const answer = result ? `Result (${result.status}):\n${wordsOf({ ...result, output: bound(result.output) })}` : "";
    return `## ${oneLine(name, 80)} ${bound(JSON.stringify(args ?? {}))}\n${answer}`;
  });
  return `${paragraphs([`# Turn ${turn.number}`, bound(textOf(turn.reply)), ...calls, ...afterwords(turn)])}\n`;
}

export function wordsOf({ shown, output: whole, untrusted, notes = [] }: CallResult): string {
  const output = shown ?? whole;
  return [untrusted === undefined ? output : asData(output, untrusted), ...notes.map((note) => `[Belay] ${note}`)].join(
    "\n",
  );
}

/** In the order in which they came, less what a compaction or newer images have taken from them. */
export function shownResults(turn: Turn): CallResult[] {
  let imagesToDrop = turn.droppedImages ?? 0;
  return turn.results.map((whole, index) => {
    const result = shortened(whole, turn);
    const { images = [], notes = [] } = result;
    const dropped = turn.shown ? images.length : Math.min(imagesToDrop, images.length);
    imagesToDrop -= dropped;
    const outdates = index === turn.results.length - 1 ? turn.outdates : undefined;
    return {
      ...result,
      images: images.slice(dropped),
      notes: [
        ...notes,
        ...(dropped > 0 ? ["Older images are no longer shown."] : []),
        ...(outdates ? [outdatedNote(outdates)] : []),
      ],
    };
  });
}

function shortened(result: CallResult, { number, droppedReads, resultBytes }: Turn): CallResult {
  const { callId, tool, status, notes = [] } = result;
  if (droppedReads?.some((read) => read.callId === callId)) {
    return { callId, tool, status, output: "[Belay] Left out, because the file has changed since. Read it again." };
  }
  // What a person said cannot be had again by repeating the call.
  const isFromPerson = status === "denied" || (tool === "ask_human" && status === "ok");
  if (resultBytes === undefined || isFromPerson || Buffer.byteLength(result.output) <= resultBytes) return result;
  const note = `Cut to fit your context. It is whole in ${onShelf(turnFile(number))}: search it, or read a few lines at a time.`;
  return { ...result, output: boundText(result.output, resultBytes), notes: [...notes, note] };
}

function outdatedNote(paths: string[]): string {
  return `What you read earlier of these files is now out of date: ${listed(paths.map((path) => oneLine(path, PATH_CHARACTERS)))}`;
}

function resultMessage(result: CallResult): ResultMessage {
  const { callId, tool: name, status, images = [] } = result;
  const blobs = images.map(({ blob }) => blob);
  return {
    callId,
    name,
    output: wordsOf(result),
    isError: status !== "ok",
    ...(blobs.length > 0 && { images: blobs }),
  };
}

function afterwords({ rebuilt, heard = [] }: Turn): string[] {
  return [...(rebuilt ? [REBUILT] : []), ...heard.map(messageText)];
}

/** A reply with no call is still in the conversation only when it did not end the attempt. */
function answerToWords({ reply, results }: Turn): string {
  if (callsOf(reply, 0).length > 0)
    return `Your reply counted as finish, which did not go through. ${results[0]?.output}`;
  const fault = reply.ending === "cut_off" ? "hit the output limit" : "was empty or refused";
  return `Your reply ${fault}. Go on with a tool call, or call finish if you are done.`;
}
