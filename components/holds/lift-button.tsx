import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { FormDialog } from "@/components/ui/form-dialog";
import { useTRPCClient } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { holdWords } from "@/server/run/holds";
import { useRefreshHolds, type Hold } from "./use-holds";

export function LiftButton({ hold }: { hold: Hold }): ReactNode {
  const [{ holds }, refresh] = [useTRPCClient(), useRefreshHolds()];
  const { kind, projectId, workflow, heldRuns } = hold;
  const scope = projectId === null ? { all: true } : { project: projectId };
  const verb = kind === "stop" ? "Release" : "Resume";
  const waiting = `It holds ${counted(heldRuns, "run")}.`;
  return (
    <ForRole needs={kind === "stop" ? "lead" : "reviewer"}>
      <FormDialog
        trigger={<Button icon={<Play />}>{verb}…</Button>}
        title={oneLine(`Lift ${holdWords(hold)}?`)}
        lead={
          kind === "stop"
            ? `${waiting} Their effects, and every waiting delivery, are then sent. Cancel first what must not be.`
            : `${waiting} A run that was paused by itself stays paused.`
        }
        action={verb}
        send={() =>
          (kind === "stop" ? holds.release.mutate(scope) : holds.resume.mutate({ ...scope, workflow })).then(refresh)
        }
      >
        {null}
      </FormDialog>
    </ForRole>
  );
}
