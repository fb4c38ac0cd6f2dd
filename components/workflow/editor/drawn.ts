import { CircleQuestionMark, CircleX } from "lucide-react";
import type { Status } from "@/components/ui/badge";
import type { Problem } from "@/server/contract/findings";
import { readFlag } from "@/server/contract/quantities";
import { counted } from "@/server/receipt/figures";
import type { DrawnStage } from "../graph/stage-node";
import { kindOf, marksOf } from "../looks";
import { textAt, type SketchedStage } from "./sketch";

const NO_KIND: Status = { label: "Does nothing yet", tone: "neutral", icon: CircleQuestionMark };

export function problemsOf({ firstLine, lastLine }: SketchedStage, problems: Problem[]): Problem[] {
  return problems.filter(({ line }) => line >= firstLine && line <= lastLine);
}

export function drawn(stage: SketchedStage, problems: Problem[]): DrawnStage {
  const { name, needs, loopsTo, node } = stage;
  const at = (...path: string[]): string => textAt(node, path);
  const kind = stage.kind ? kindOf({ kind: stage.kind, checksOnly: readFlag(at("checks_only")) === true }) : NO_KIND;
  const { length: faults } = problemsOf(stage, problems);
  const most = at("loop", "max").slice(0, 3) || "?";
  return {
    name,
    needs,
    loopsTo,
    kind,
    gist: at("contract") || at("contract", "objective") || at("gate") || at("gate", "ask") || kind.label,
    status: faults > 0 ? { label: counted(faults, "problem"), tone: "bad", icon: CircleX } : undefined,
    marks: marksOf({ when: at("when"), forEach: at("for_each"), wait: at("wait") }),
    loop: loopsTo ? { label: most, words: `Goes back to ${loopsTo}, with a bound of ${most}` } : undefined,
  };
}
