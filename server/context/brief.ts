import type { RunState } from "@/server/run/state";
import { paragraphs } from "./part";
import { PARTS } from "./parts";

/** Every part, whole, as of this state. It is what an outside agent is told. */
export function briefOf(run: RunState): string {
  return paragraphs(PARTS.map(({ text }) => text(run)));
}
