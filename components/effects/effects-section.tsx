import Link from "next/link";
import type { ReactNode } from "react";
import { StatusText } from "@/components/ui/badge";
import { FirstFew } from "@/components/ui/first-few";
import { Section } from "@/components/ui/page";
import { Code, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import type { Receipt, ReceiptEffect } from "@/server/receipt/receipt";
import { gistOf } from "@/server/run/calls";
import { RollbackDialog } from "./rollback-dialog";
import { EFFECT } from "./standings";

const GIST_CHARACTERS = 200;

/** What a run did outside its workspace, on its receipt. */
export function EffectsSection({
  receipt: { runId, effects, rollbackOf, parent, stages },
}: {
  receipt: Receipt;
}): ReactNode {
  if (effects.length === 0) return null;
  return (
    <Section title="Effects" count={effects.length} note="Sent outside the workspace. No review takes them back.">
      <div className="panel divide-y">
        <FirstFew items={effects} noun="effect">
          {(effect) => <EffectRow key={effect.id} {...effect} />}
        </FirstFew>
      </div>
      {!rollbackOf && !stages && (!parent || parent.role === "stage") && (
        <div className="mt-2">
          <RollbackDialog runId={runId} />
        </div>
      )}
    </Section>
  );
}

export function EffectRow({ isLinked = true, ...effect }: ReceiptEffect & { isLinked?: boolean }): ReactNode {
  const { id, tool, args, state, detail, approvedBy, settledBy } = effect;
  const people = [
    approvedBy ? `Approved by ${approvedBy}.` : "Allowed by policy.",
    settledBy && `Settled by ${settledBy}:`,
  ];
  return (
    <div className="px-3 py-2 text-sm">
      <div className="flex items-start justify-between gap-3">
        <p className="min-w-0">
          {isLinked ? (
            <Link data-stop href={`/effects/${id}`} prefetch={false} className="link font-medium">
              {oneLine(tool)}
            </Link>
          ) : (
            <span className="font-medium">{oneLine(tool)}</span>
          )}{" "}
          <Code text={oneLine(gistOf(tool, args), GIST_CHARACTERS)} className="text-muted" />
        </p>
        <StatusText {...EFFECT[state === "executed" ? "unconfirmed" : state]} />
      </div>
      <Prose text={[...people, detail].filter(Boolean).join(" ")} className="text-muted" />
    </div>
  );
}
