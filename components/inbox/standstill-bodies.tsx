import { useMutation, useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { ApproveButton } from "@/components/approvals/approve-button";
import { ButtonLink } from "@/components/ui/button";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { formatUsd } from "@/server/receipt/figures";
import type { BodyProps } from "./body";
import { Decision } from "./decision";
import { Left, READ_ONCE, Shown } from "./shown";

export function PausedBody({ item: { id }, hasLeft, onShown, onDecided }: BodyProps): ReactNode {
  const resume = useMutation(
    useTRPC().runs.resume.mutationOptions({ onSuccess: () => onDecided({ agrees: true, words: "You resumed it." }) }),
  );
  useEffect(onShown, [onShown]);
  return (
    <>
      <p className="text-sm">Someone paused this run. It stands still until it is resumed or cancelled.</p>
      <Decision needs="reviewer" hasLeft={hasLeft} doing={resume}>
        <ApproveButton
          data-key="a"
          icon={<Play />}
          busy={resume.isPending}
          onApprove={() => resume.mutate({ runId: id })}
        >
          Resume
        </ApproveButton>
      </Decision>
    </>
  );
}

export function CapBody({ item: { id }, hasLeft, onShown }: BodyProps): ReactNode {
  const query = useQuery(useTRPC().runs.get.queryOptions({ runId: id }, READ_ONCE));
  return (
    <Shown query={query} onShown={onShown}>
      {({ cap }) =>
        cap ? (
          <>
            <p className="text-sm">
              The {cap.period} cap of {oneLine(cap.project)}, {formatUsd(cap.usd)}, has no room for its next request. It
              goes on <TimeAgo at={cap.until} ahead />, or as soon as the cap is raised.
            </p>
            <Decision needs="lead" hasLeft={hasLeft}>
              <ButtonLink href="/projects" prefetch={false} data-key="a">
                Change the cap
              </ButtonLink>
            </Decision>
          </>
        ) : (
          <Left />
        )
      }
    </Shown>
  );
}
