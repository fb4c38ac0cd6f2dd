import { oneLine } from "@/server/base/visible";
import type { EventOf } from "@/server/run/events";
import type { Words } from "./line";

const COMMAND_CHARACTERS = 100;

export function jobWords(event: EventOf<"job.started" | "job.printed" | "job.ended">): Words {
  if (event.type === "job.printed") return [];
  if (event.type === "job.started")
    return [["quiet", `${event.jobId} runs in the background: ${oneLine(event.command, COMMAND_CHARACTERS)}`]];
  return [[event.end.cause === "limit" || event.end.exitCode ? "warn" : "quiet", `${event.jobId} ${event.end.detail}`]];
}
