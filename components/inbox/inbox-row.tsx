import { clsx } from "clsx";
import { ArrowUpRight, Check, UserRound, X } from "lucide-react";
import Link from "next/link";
import { useCallback, type ComponentType, type ReactNode } from "react";
import { RISKS } from "@/components/approvals/approval-card";
import { Badge, StatusText } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { VERDICT } from "@/components/ui/statuses";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import type { InboxItem, InboxKind } from "@/server/run/inbox";
import { ApprovalBody } from "./approval-body";
import { AssignControls } from "./assign-controls";
import { AuditBody } from "./audit-body";
import type { BodyProps, Outcome } from "./body";
import { CanaryBody } from "./canary-body";
import { DeliveryBody } from "./delivery-body";
import { EffectBody } from "./effect-body";
import { FiringBody } from "./firing-body";
import { KINDS } from "./kinds";
import { MemoryBody } from "./memory-body";
import { ProposalBody } from "./proposal-body";
import { ReceiptBody } from "./receipt-body";
import type { Row } from "./rows";
import { CapBody, PausedBody } from "./standstill-bodies";

const BODIES: Record<InboxKind, ComponentType<BodyProps>> = {
  effect: EffectBody,
  approval: ApprovalBody,
  plan: ApprovalBody,
  question: ApprovalBody,
  paused: PausedBody,
  cap: CapBody,
  audit: AuditBody,
  delivery: DeliveryBody,
  firing: FiringBody,
  canary: CanaryBody,
  receipt: ReceiptBody,
  memory: MemoryBody,
  proposal: ProposalBody,
};

interface Props extends Pick<BodyProps, "onDecided"> {
  row: Row;
  isOpen: boolean;
  /** It has been on the page for long enough to be decided by a key. */
  isReady: boolean;
  /** The list has a newer state of it. */
  hasChanged: boolean;
  outcome: Outcome | undefined;
  onToggle(): void;
  onShown(key: string): void;
}

export function InboxRow({
  row,
  isOpen,
  isReady,
  hasChanged,
  outcome,
  onToggle,
  onShown,
  onDecided,
}: Props): ReactNode {
  const { key, item, hasLeft } = row;
  const { one, icon: Icon } = KINDS[item.kind];
  const Body = BODIES[item.kind];
  const tellShown = useCallback(() => onShown(key), [onShown, key]);
  const isOver = Boolean(outcome) || (hasLeft && !isOpen);
  return (
    <article
      aria-label={`${one}${item.runName ? ` in ${oneLine(item.runName)}` : ""}`}
      tabIndex={-1}
      data-open={isOpen}
      data-ready={isReady}
      className={clsx("outline-none", isOpen && "shadow-[inset_3px_0_var(--color-accent)]", isOver && "bg-sunken")}
    >
      <h2>
        <button
          type="button"
          aria-expanded={isOpen}
          disabled={isOver}
          onClick={onToggle}
          className="flex w-full gap-3 px-4 py-2.5 text-left -outline-offset-2 enabled:hover:bg-wash/50"
        >
          <Icon className={clsx("mt-0.75", item.kind === "effect" && !isOver ? "text-warn" : "text-muted")} />
          <Heading item={item} isOpen={isOpen} isOver={isOver} />
        </button>
      </h2>
      {isOver && (
        <output className="-mt-1.5 flex gap-3 pr-4 pb-2.5 pl-11 text-xs text-muted">
          {outcome ? (
            <StatusText
              label={outcome.words}
              tone={outcome.agrees ? "good" : "neutral"}
              icon={outcome.agrees ? Check : X}
            />
          ) : (
            `It has ${hasChanged ? "changed, and is listed again" : "left the list"}.`
          )}
          <Link href={item.page} prefetch={false} className="link shrink-0">
            Open
          </Link>
        </output>
      )}
      {isOpen && !outcome && (
        <div className="grid grid-cols-1 gap-3 px-4 pb-4 sm:pl-11">
          <Toolbar {...row} />
          {hasChanged && <Notice tone="warn">This changed while it was open. Its new state is listed apart.</Notice>}
          <Body item={item} hasLeft={hasLeft} onShown={tellShown} onDecided={onDecided} />
        </div>
      )}
    </article>
  );
}

function Heading({ item, isOpen, isOver }: { item: InboxItem; isOpen: boolean; isOver: boolean }): ReactNode {
  const { title, gist, risk, verdict, runName, assignee, since } = item;
  const mark = verdict ? VERDICT[verdict] : risk && RISKS[risk];
  return (
    <span className="flex min-w-0 grow flex-wrap items-start gap-x-2 gap-y-0.5">
      <span className={clsx("font-medium max-sm:w-full sm:max-w-3/5", !isOpen && "truncate", isOver && "text-muted")}>
        {title}
      </span>
      <span className="flex grow items-center gap-3 text-xs leading-5.5 text-muted max-sm:order-last">
        {mark && !isOver && <Badge {...mark} />}
        <span className="grow max-sm:hidden" />
        {assignee && !isOver && (
          <span className="flex items-center gap-1">
            <UserRound className="size-3.5" />
            <span className="max-w-28 truncate">{oneLine(assignee.name)}</span>
          </span>
        )}
        <TimeAgo at={since} />
      </span>
      <span className="w-full truncate text-sm text-muted">
        {runName && <span className={clsx(!isOver && "text-ink")}>{oneLine(runName)}</span>}
        {runName && gist && " · "}
        {gist}
      </span>
    </span>
  );
}

function Toolbar({ item, hasLeft }: Row): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-1 text-xs text-muted">
      <ButtonLink href={item.page} prefetch={false} variant="quiet" data-key="o" className="-ml-3">
        <ArrowUpRight />{" "}
        <span>
          Open <span className="max-sm:sr-only">the {KINDS[item.kind].opens}</span>
        </span>
      </ButtonLink>
      {!hasLeft && <AssignControls item={item} />}
      {item.expiresAt && !hasLeft && (
        <span className="sm:ml-auto">
          Expires <TimeAgo at={item.expiresAt} ahead />
        </span>
      )}
    </div>
  );
}
