import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { scopeWords } from "@/server/run/holds";
import { LiftButton } from "./lift-button";
import { useHolds } from "./use-holds";

/** On every page, for as long as a pause or a stop switch stands. */
export function HoldBanners(): ReactNode {
  return useHolds().data?.items.map((hold) => (
    <Notice key={hold.id} tone={hold.kind === "stop" ? "bad" : "warn"} action={<LiftButton hold={hold} />}>
      <span className="font-medium">
        {oneLine(
          hold.kind === "stop"
            ? `The stop switch holds every effect of ${scopeWords(hold)}.`
            : `Work is paused in ${scopeWords(hold)}.`,
        )}
      </span>{" "}
      {oneLine(hold.by)}, <TimeAgo at={hold.since} />
      {hold.reason ? `: ${oneLine(hold.reason, 300)}` : "."}
    </Notice>
  ));
}
