import type { ReactNode } from "react";
import { POLL_MS } from "@/components/api/client";
import { Notice } from "@/components/ui/notice";
import { describeBacklog } from "@/server/receipt/metric-figures";
import type { Report } from "./view";

const SETTLED_POLL_MS = 30_000;

/** A query's `refetchInterval`: often only while runs wait to be counted. */
export function whileCounting({ state }: { state: { data: Pick<Report, "backlog"> | undefined } }): number {
  return state.data?.backlog.waiting ? POLL_MS : SETTLED_POLL_MS;
}

export function BacklogNotice({ backlog }: Pick<Report, "backlog">): ReactNode {
  const text = describeBacklog(backlog);
  return text && <Notice tone="warn">{text}</Notice>;
}
