import type { ReactNode } from "react";
import { PatchView } from "@/components/diff/patch-view";
import { Disclosure } from "@/components/ui/disclosure";
import { Command, Json } from "@/components/ui/text";
import type { ApprovalRequest } from "@/server/run/records";

/** Exactly what an approval would let through. */
export function HeldCall({ tool, args, preview }: Pick<ApprovalRequest, "tool" | "args" | "preview">): ReactNode {
  const { command, ...others } = args;
  if (tool === "run_command" && typeof command === "string") {
    return (
      <div className="panel divide-y">
        <Command text={command} />
        {Object.keys(others).length > 0 && <Json value={others} />}
      </div>
    );
  }
  return (
    <div className="grid grid-cols-1 gap-2">
      {preview && <PatchView patch={preview} allOpen />}
      <div className="panel">
        <Disclosure summary={<span className="text-muted">Exact arguments</span>} startsOpen={!preview}>
          <Json value={args} />
        </Disclosure>
      </div>
    </div>
  );
}
