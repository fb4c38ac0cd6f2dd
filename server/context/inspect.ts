import { oneLine } from "@/server/base/visible";
import type { Message, ToolDescription } from "@/server/models/model";
import { gistOf, writtenCalls } from "@/server/run/calls";
import type { RequestMark } from "@/server/run/context-events";
import type { InspectedPart, Inspection } from "@/server/run/inspection";
import { kindOf } from "@/server/run/outside";
import type { RunState, Turn } from "@/server/run/state";
import { shownTurns } from "@/server/run/turns";
import { budgetOf, bytesOf, tokensIn, windowOf } from "./budget";
import { blockOf, compileContext } from "./compile";
import { omissionsOf } from "./omissions";
import { outsideSections } from "./outside-brief";

const TITLE_CHARACTERS = 100;

export type Contents = Pick<Inspection, "fidelity" | "caveat" | "window" | "parts" | "leftOut">;

const CAVEATS = {
  exact: "This is the request as it was sent: its digest is the one in the journal.",
  unanswered: "This request got no reply, so the journal has no digest of it. It is compiled again from the events.",
  unmarked:
    "This run is older than the digests of requests. This is what Belay would send today from the same events, and it may differ from what was sent.",
  changed:
    "Belay's prompt or tools have changed since. This is what it would send today from the same events, and it differs from what was sent.",
  outside:
    "This agent builds its own context, which Belay does not keep. Only the brief that Belay gave it is shown, compiled again from the journal. Its own prompt, tools and history are not.",
};

/** The request that the built-in agent made in this state. `reply` is absent when it got none. */
export function inspectRequest(
  run: RunState,
  tools: ToolDescription[],
  reply: { request?: RequestMark | undefined } | undefined,
): Contents {
  const context = compileContext(run, tools);
  const { system, budget, start } = context;
  const part = (
    group: InspectedPart["group"],
    name: string,
    title: string,
    text: string,
    bytes = bytesOf(text),
  ): InspectedPart => ({
    name,
    title,
    group,
    tokens: tokensIn(bytes, budget),
    text,
  });
  const parts = [
    part("fixed", "system", "System prompt", system),
    part("fixed", "tools", `Tools (${tools.length})`, tools.map(toolText).join("\n\n"), start.toolBytes),
    ...start.opening.sections
      .filter(({ text }) => text)
      .map(({ name, title, text }) => part("brief", name, title, text)),
    ...shownTurns(run.turns).map((turn) => {
      const { messages, bytes } = blockOf(turn);
      return part("turns", `turn_${turn.number}`, titleOf(turn), messages.flatMap(linesOf).join("\n\n"), bytes);
    }),
  ];
  const isExact = reply?.request?.digest === context.digest;
  const doubt = reply ? (reply.request ? "changed" : "unmarked") : "unanswered";
  return {
    fidelity: isExact ? "exact" : "rebuilt",
    caveat: CAVEATS[isExact ? "exact" : doubt],
    window: budget.window,
    parts,
    leftOut: omissionsOf(run, context),
  };
}

/** The brief that an outside agent was given in this state. */
export function inspectBrief(run: RunState): Contents {
  const budget = budgetOf(run, windowOf(run));
  const parts = outsideSections(run).map((section): InspectedPart => ({
    ...section,
    group: "brief",
    tokens: tokensIn(bytesOf(section.text), budget),
  }));
  const asked =
    kindOf(run) === "remote"
      ? " The agent asks for the brief itself. This is how it stood when the attempt began."
      : "";
  return { fidelity: "brief", caveat: CAVEATS.outside + asked, window: null, parts, leftOut: [] };
}

function toolText({ name, description, input }: ToolDescription): string {
  return `${name}: ${description}\n${JSON.stringify(input)}`;
}

function titleOf({ number, reply }: Turn): string {
  const calls = writtenCalls(reply).map(({ name, args }) => `${name} ${gistOf(name, args)}`);
  return oneLine(`Turn ${number}: ${calls.join(", ") || "no call"}`, TITLE_CHARACTERS);
}

/** Each piece word for word, under a label in brackets that was not sent. */
function linesOf(message: Message): string[] {
  switch (message.role) {
    case "user":
      return [`[to the model]\n${message.text}`];
    case "assistant":
      return message.parts.map((part) =>
        part.type === "call"
          ? `[call of ${part.name}]\n${JSON.stringify(part.args ?? {})}`
          : `[the model's ${part.type}]\n${part.text}`,
      );
    case "tool":
      return message.results.map(({ name, output, isError, images = [] }) =>
        [`[${isError ? "error" : "result"} of ${name}]`, output, ...images.map((blob) => `[image ${blob}]`)].join("\n"),
      );
  }
}
