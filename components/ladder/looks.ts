import { CircleCheck, CircleQuestionMark, Repeat } from "lucide-react";
import type { Outputs } from "@/components/api/outputs";
import type { Status } from "@/components/ui/badge";

export type Ladder = Outputs["lessons"]["ladder"];
export type Lesson = Ladder["lessons"][number];

export const OUTCOME: Record<Lesson["outcome"]["finding"], Status> = {
  came_back: { label: "Came back", tone: "bad", icon: Repeat },
  stayed_away: { label: "Has not come back", tone: "good", icon: CircleCheck },
  unlabelled: { label: "May have come back", tone: "warn", icon: CircleQuestionMark },
  too_few: { label: "Too few runs to say", tone: "neutral", icon: CircleQuestionMark },
};
