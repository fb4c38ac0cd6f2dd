import { useQueryClient } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { patternHref } from "@/components/diagnosis/places";
import { filesHref } from "@/components/harness/places";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Disclosure } from "@/components/ui/disclosure";
import { Verbatim } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { STEP_WORDS } from "@/server/run/lessons";
import { OUTCOME, type Lesson } from "./looks";

export function LessonRow({ lesson, withPattern }: { lesson: Lesson; withPattern?: boolean }): ReactNode {
  const { id, patternKey, title, step, text, change, adoptedBy, adoptedAt, isInForce, outcome } = lesson;
  const [trpc, client, cache, isLead] = [useTRPC(), useTRPCClient(), useQueryClient(), useCan("lead")];
  const withdraw = async (): Promise<void> => {
    await client.lessons.withdraw.mutate({ id });
    await cache.invalidateQueries(trpc.lessons.pathFilter());
  };
  return (
    <li>
      <div className="grid grid-cols-1 gap-1 px-3 pt-3 text-sm">
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <p className="min-w-0 grow basis-48">
            <span className="font-medium">{STEP_WORDS[step].title}</span>
            {!isInForce && <span className="text-muted"> · no longer in force</span>}
            {withPattern && (
              <>
                {" · "}
                <Link href={patternHref(patternKey)} prefetch={false} className="link">
                  {oneLine(title)}
                </Link>
              </>
            )}
          </p>
          <Badge {...OUTCOME[outcome.finding]} />
          {isLead && isInForce && step === "check" && (
            <Confirm
              trigger={<Button>Withdraw…</Button>}
              title="Withdraw this check?"
              lead="Runs that start from now on do not get it. Those that have begun keep it."
              action="Withdraw"
              onConfirm={withdraw}
            />
          )}
        </div>
        <p>{outcome.sentence}</p>
        <p className="text-xs text-muted">
          {oneLine(adoptedBy)}, <TimeAgo at={adoptedAt} /> · <Where change={change} />
        </p>
      </div>
      <Disclosure summary={<span className="text-muted">What was adopted</span>}>
        <Verbatim text={text} />
      </Disclosure>
    </li>
  );
}

function Where({ change }: Pick<Lesson, "change">): ReactNode {
  switch (change.kind) {
    case "harness":
      return (
        <Link href={filesHref(change.version)} prefetch={false} className="link">
          harness version {change.version}
        </Link>
      );
    case "checks":
      return oneLine(`in runs of ${change.contracts?.join(", ") ?? "every contract"}`);
    case "policy":
      return (
        <>
          <Link href="/policy" prefetch={false} className="link">
            policy version {change.version}
          </Link>
          , which would have changed {change.replay.changed} of {counted(change.replay.calls, "past call")}
        </>
      );
  }
}
