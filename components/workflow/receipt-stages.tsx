import { clsx } from "clsx";
import { CircleCheck } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { ListSection } from "@/components/receipt/list-section";
import { StatusText } from "@/components/ui/badge";
import { Item } from "@/components/ui/item";
import { Code, Hash, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { formatSpend, formatTests } from "@/server/receipt/figures";
import type { Receipt } from "@/server/receipt/receipt";
import type { ReceiptStage } from "@/server/receipt/workflow";
import { kindOf, standingOf } from "./looks";
import { Values } from "./values";

/** A workflow's evidence: each round of each stage with the receipt that it rests on, and the checks that count. */
export function ReceiptStages({ receipt: { stages = [], verified } }: { receipt: Receipt }): ReactNode {
  return (
    <>
      <ListSection title="Stages" note="In the order in which they began." none="None began.">
        {stages.map((stage, at) => (
          <Stage key={at} {...stage} />
        ))}
      </ListSection>
      <ListSection title="Verified" note="Each stage's own receipt has the output." none="Nothing. No check passed.">
        {verified.map(({ name, tests }, at) => (
          <Item key={at} icon={<CircleCheck className="text-good" />}>
            <p className="flex flex-wrap justify-between gap-x-3">
              {oneLine(name)} {tests && <span className="text-muted">{formatTests(tests)}</span>}
            </p>
          </Item>
        ))}
      </ListSection>
    </>
  );
}

function Stage(stage: ReceiptStage): ReactNode {
  const { name, kind, round, item, recheck, superseded, reason, runId, receipt, outputs, outputsBy, cost } = stage;
  const Icon = kindOf({ kind, checksOnly: recheck }).icon;
  const title = oneLine(item === undefined ? name : `${name}: ${item}`);
  const notes = [
    recheck && "its checks on the whole change",
    round > 1 && `round ${round}`,
    superseded && "replaced by later work",
  ].filter(Boolean);
  return (
    <Item icon={<Icon className="text-muted" />}>
      <div className="grid grid-cols-1 gap-1">
        <p className="flex items-baseline justify-between gap-2">
          <span className="min-w-0">
            {runId && receipt ? (
              <Link href={`/runs/${runId}/receipt`} prefetch={false} className="link font-medium">
                {title}
              </Link>
            ) : (
              <span className={clsx("font-medium", superseded && "text-muted")}>{title}</span>
            )}{" "}
            <span className="text-muted">{notes.join(", ")}</span>
          </span>
          <StatusText {...standingOf(item === undefined || !stage.verdict ? stage : { ...stage, status: "done" })} />
        </p>
        {reason && <Prose text={reason} className="text-muted" />}
        {Object.keys(outputs).length > 0 && outputsBy === "agent" && (
          <p className="text-xs text-muted">In the agent's word:</p>
        )}
        <Values values={outputs} />
        {runId && receipt && (
          <p className="text-xs text-muted">
            <Code text={runId} />, receipt <Hash value={receipt.digest} />
            {cost && `, ${formatSpend(cost)}`}
          </p>
        )}
      </div>
    </Item>
  );
}
