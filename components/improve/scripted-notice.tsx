import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import type { LoopSummary } from "./looks";

export function ScriptedNotice({ scripted: { proposer, trials } }: Pick<LoopSummary, "scripted">): ReactNode {
  if (!proposer && !trials) return null;
  return (
    <Notice tone="neutral">
      {proposer && "The proposer is a scripted model. "}
      {trials && "The trials ran on a scripted model, so their figures say nothing about a real one."}
    </Notice>
  );
}
