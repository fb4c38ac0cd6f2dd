import { describeBriefing, type Briefing } from "@/server/run/memory";
import type { Words } from "./line";

export function briefingWords(briefing: Briefing): Words {
  const told: Words = [["quiet", describeBriefing(briefing)]];
  return briefing.warning ? [...told, ["warn", briefing.warning]] : told;
}
