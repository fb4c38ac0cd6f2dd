import type { ReactNode } from "react";
import { PatchView } from "@/components/diff/patch-view";
import { Disclosure } from "@/components/ui/disclosure";
import type { ParameterValues } from "@/server/contract/parameters";
import type { ApprovalRequest } from "@/server/run/records";
import { Values } from "./values";

/** A longer patch starts closed, so that the answer stays in sight. */
const OPEN_LINES = 20;

/** What a gate shows a person: its values, and the whole change so far. */
export function AtGate({ args, preview }: Pick<ApprovalRequest, "args" | "preview">): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-2">
      <Values values={args.values as ParameterValues} />
      {preview ? (
        <div className="panel">
          <Disclosure startsOpen={preview.split("\n").length <= OPEN_LINES} summary="The change so far">
            <div className="p-2">
              <PatchView patch={preview} allOpen />
            </div>
          </Disclosure>
        </div>
      ) : (
        <p className="text-sm text-muted">No file has changed.</p>
      )}
    </div>
  );
}
