import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { ChangeName } from "@/components/diff/patch-view";
import { StatusText } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Facts } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { CHECK, VERDICT } from "@/components/ui/statuses";
import { Code, Json, Prose } from "@/components/ui/text";
import type { ApprovalDetail } from "@/server/api/approval-detail";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";

const FRESH_MS = 10_000;
const ARGUMENT_CHARACTERS = 200;

/** It is asked for only while in view, and its closed row keeps one height, so that nothing moves when it arrives. */
export function Evidence({ id }: { id: string }): ReactNode {
  const row = useRef<HTMLDivElement>(null);
  const [inView, setInView] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInView(entries.at(-1)?.isIntersecting ?? false), {
      rootMargin: "300px",
    });
    if (row.current) observer.observe(row.current);
    return () => observer.disconnect();
  }, []);
  const detail = useQuery(useTRPC().approvals.get.queryOptions({ id }, { enabled: inView, staleTime: FRESH_MS }));
  const summary = (
    <>
      <span className="shrink-0 text-muted">Evidence</span>
      <span className="truncate text-xs text-muted">
        {detail.data ? (
          <Gist {...(detail.data as ApprovalDetail).evidence} />
        ) : (
          detail.error && "It could not be loaded."
        )}
      </span>
    </>
  );
  return (
    <div ref={row}>
      <Disclosure summary={summary}>
        <Loaded query={detail} what="the evidence" rows={1}>
          {(data) => <Whole {...(data as ApprovalDetail)} />}
        </Loaded>
      </Disclosure>
    </div>
  );
}

function Gist({ untrusted, changed, verification, effects }: ApprovalDetail["evidence"]): ReactNode {
  const parts = [
    `${counted(changed.total, "file")} changed`,
    verification ? `last verification: ${verification.verdict}` : "no verification yet",
    ...(effects.total > 0 ? [`${counted(effects.total, "effect")} sent`] : []),
  ];
  return (
    <>
      {untrusted.total > 0 && <span className="font-medium text-warn">Has read untrusted content · </span>}
      {parts.join(" · ")}
    </>
  );
}

function Whole({ evidence, definition }: ApprovalDetail): ReactNode {
  const { agentSaid, subagentTask, changed, verification, effects, untrusted } = evidence;
  return (
    <>
      <div className="px-3 py-2">
        <Facts
          rows={{
            "Agent said": agentSaid && <Prose text={agentSaid} />,
            Subagent: subagentTask && <Prose text={subagentTask} />,
            Untrusted: listOf(untrusted, ({ tool, subject, from }) => (
              <Code text={`${tool} ${subject} (from ${from})`} />
            )),
            Changed: listOf(changed, (change) => <ChangeName {...change} />),
            Verified: verification ? <Verification {...verification} /> : "Not yet",
            Effects: listOf(effects, ({ tool, args, state }) => (
              <Code text={`${state}: ${tool} ${oneLine(JSON.stringify(args), ARGUMENT_CHARACTERS)}`} />
            )),
            Tool: definition && <Prose text={definition.description} />,
          }}
        />
      </div>
      {definition && (
        <Disclosure summary={<span className="text-muted">The tool's schema</span>}>
          <Json value={definition.input} />
        </Disclosure>
      )}
    </>
  );
}

function Verification({
  attempt,
  verdict,
  current,
  checks,
}: NonNullable<ApprovalDetail["evidence"]["verification"]>): ReactNode {
  return (
    <>
      <p>
        {VERDICT[verdict].label} in attempt {attempt}.{!current && " Files have changed since."}
      </p>
      {checks.map(({ name, status, reason }) => (
        <p key={name} className="flex items-start gap-2 text-xs">
          <StatusText {...CHECK[status]} /> {oneLine(reason ? `${name}: ${reason}` : name)}
        </p>
      ))}
    </>
  );
}

function listOf<Item>({ items, total }: { items: Item[]; total: number }, show: (item: Item) => ReactNode): ReactNode {
  if (total === 0) return "None";
  return (
    <ul>
      {items.map((item, index) => (
        <li key={index}>{show(item)}</li>
      ))}
      {total > items.length && <li className="text-muted">and {total - items.length} more</li>}
    </ul>
  );
}
