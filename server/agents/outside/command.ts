import { StringDecoder } from "node:string_decoder";
import { tailOf } from "@/server/base/bounded-text";
import { outsideBrief } from "@/server/context/outside-brief";
import type { Desk } from "./desk";
import { openDoor } from "./door";
import { exitFault } from "./fault";
import { launch } from "./launch";
import { Speech } from "./speech";

const SUMMARY_CHARACTERS = 2000;

/** One process of `agent.command`. Exit code 0 is its "done", and the end of its output is its summary. */
export async function driveCommand(desk: Desk): Promise<string> {
  const script = desk.run.contract.agent.command ?? "";
  const door = await openDoor(desk);
  const brief = await desk.inTurn(() => {
    desk.supplies.recorder.record({ type: "agent.started", program: script });
    return outsideBrief(desk.run);
  });

  const speech = new Speech(desk);
  const decoder = new StringDecoder();
  let summary = "";
  const onStdout = (chunk: Buffer): void => {
    const text = decoder.write(chunk);
    speech.add("stdout", text);
    summary = tailOf(summary + text, SUMMARY_CHARACTERS);
  };
  const env = { ...door.env, BELAY_ATTEMPT: String(desk.run.attempt) };
  const agent = await launch(desk, { script, env, speech, onStdout });
  desk.dismissed.addEventListener("abort", agent.stop);
  agent.write(Buffer.from(brief));
  agent.endInput();

  const ending = await agent.ended;
  speech.flush();
  if (ending?.exitCode !== 0) throw exitFault(ending, desk);
  return summary.trim();
}
