import { useMutation } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { suiteAddress } from "./looks";

/** For a row of controls that wraps. What came of it takes a line of its own. */
export function RegressionButton({ runId }: { runId: string }): ReactNode {
  const { data: made, error, isPending, mutate } = useMutation(useTRPC().cases.fromRun.mutationOptions());
  return (
    <>
      <Button icon={<FlaskConical />} busy={isPending} onClick={() => mutate({ runId })}>
        Make a regression case
      </Button>
      {(made ?? error) && (
        <div className="order-last w-full">
          {made ? (
            <Notice tone="good">
              The case "{made.name}" {made.isNew ? "is now" : "was already"} in the suite{" "}
              <Link href={suiteAddress(made.suite, made.projectId)} className="link">
                {made.suite}
              </Link>
              , with this run's base, contract and hidden files.
            </Notice>
          ) : (
            <Notice tone="bad">{explain(error)}</Notice>
          )}
        </div>
      )}
    </>
  );
}
