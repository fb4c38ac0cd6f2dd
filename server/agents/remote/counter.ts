import { outsideBrief } from "@/server/context/outside-brief";
import type { REMOTE_DOOR_TOOLS } from "@/server/contract/tools";
import { offeredTo } from "@/server/gateway/registry";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import type { ToolDescription } from "@/server/models/model";
import type { RunState } from "@/server/run/state";
import { askedCall } from "../outside/answer";
import type { Counter } from "../outside/mcp";
import { awaitCall, makeCall } from "./calls";
import { ending } from "./standing";
import { currentRun, watch } from "./watch";

/** Under the minute after which many clients give a request up. */
const PATIENCE_MS = 45_000;

const INSTRUCTIONS =
  "Belay holds one task for you, with its workspace. Call read_brief first, work only through these tools, and end with finish.";

/** They are answered at the door, and are no calls of the run. */
const DOOR_TOOLS: (ToolDescription & { name: (typeof REMOTE_DOOR_TOOLS)[number] })[] = [
  {
    name: "read_brief",
    description: "Read the task: its objective, its rules, its checks, and why the last attempt failed. Call it first.",
    input: { type: "object", properties: {} },
  },
  {
    name: "wait",
    description: 'Wait for a call that answered "No result yet", and get its result.',
    input: { type: "object", properties: { call: { type: "string", description: "Default: your last call." } } },
  },
];

/** One run, as its remote agent sees it. */
export function remoteCounter(settings: Settings, journal: Journal, runId: string): Counter {
  /** The brief and the tools are known once the first attempt has begun. */
  const begun = async (signal: AbortSignal): Promise<RunState> => {
    const hasBegun = (run: RunState): true | undefined => run.attempt > 0 || run.finished !== null || undefined;
    return (await watch(journal, await currentRun(journal, runId), signal, hasBegun)).run;
  };
  return {
    instructions: INSTRUCTIONS,
    blobs: journal.blobs,
    tools: async (signal) => [...DOOR_TOOLS, ...offeredTo(await patiently(signal, begun), settings)],
    call: (name, args, given) =>
      patiently(given, async (signal) => {
        const run = await (name === "read_brief" ? begun(signal) : currentRun(journal, runId));
        if (run.finished) return ending(run);
        if (name === "wait") return awaitCall(journal, run, callIdIn(args), signal);
        if (name !== "read_brief") return makeCall(journal, run, askedCall(name, args), signal);
        return { text: run.attempt > 0 ? outsideBrief(run) : "Belay is still setting up. Call read_brief again." };
      }),
  };
}

async function patiently<Result>(signal: AbortSignal, use: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
  try {
    return await use(AbortSignal.any([signal, patience.signal]));
  } finally {
    clearTimeout(timer);
  }
}

function callIdIn(args: unknown): string | undefined {
  const { call } = args as { call?: unknown };
  return typeof call === "string" && /^\w{1,64}$/.test(call) ? call : undefined;
}
