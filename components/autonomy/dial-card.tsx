import { useQueryClient } from "@tanstack/react-query";
import { ArrowDownToLine, SlidersHorizontal } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { FormDialog } from "@/components/ui/form-dialog";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Facts } from "@/components/ui/page";
import { Code } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { contractWords, evidenceWords, formatBound, levelWords, nextStepWords } from "@/server/receipt/dial-words";
import { counted } from "@/server/receipt/figures";
import { DialDialog } from "./dial-dialog";
import { LEVEL, type Dial } from "./looks";

export function DialCard({ dial }: { dial: Dial }): ReactNode {
  const { kind, level, version, setBy } = dial;
  return (
    <section aria-label={`The dial for ${kind}`} className="panel overflow-clip">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 border-b px-4 py-3">
        <h2 className="font-mono font-semibold">{kind}</h2>
        <Badge {...LEVEL[level]} />
        <span className="grow text-xs text-muted">{setBy && `Version ${version}, by ${oneLine(setBy)}`}</span>
        <div className="flex gap-2 empty:hidden">
          {level !== "review" && (
            <ForRole needs="reviewer">
              <Lower kind={kind} />
            </ForRole>
          )}
          <ForRole needs="lead">
            <DialDialog dial={dial} trigger={<Button icon={<SlidersHorizontal />}>Set…</Button>} />
          </ForRole>
        </div>
      </div>
      <div className="grid grid-cols-1 max-md:divide-y md:grid-cols-2 md:divide-x">
        <div className="p-4">
          {level === "review" ? (
            <p className="text-sm text-muted">
              A person reviews every run whose contract says <Code text={`kind: ${kind}`} />
              {kind === "general" && ", or names no kind"}.
            </p>
          ) : (
            <Terms dial={dial} />
          )}
        </div>
        <Evidence dial={dial} />
      </div>
    </section>
  );
}

function Terms({ dial: { level, terms, tools, eligible, accepted, openAudits } }: { dial: Dial }): ReactNode {
  const list = (items: string[]): ReactNode => (items.length > 0 ? <Code text={items.join(", ")} /> : null);
  const grants = terms.tools.map(({ name, perRun, perDay }, index) => (
    <p key={name}>
      <Code text={name} />: {perRun} a run, {tools[index]?.today} of {perDay} today
      {tools[index]?.changed && (
        <span className="text-warn">. It has changed, so it asks until it is named again.</span>
      )}
    </p>
  ));
  return (
    <Facts
      rows={{
        Share: `${terms.share}% of eligible runs: ${accepted} of ${eligible} so far`,
        Audits: (
          <>
            {terms.audit}% of those, at random
            {openAudits > 0 && (
              <>
                {". "}
                <Link href="/inbox?kind=audit" className="text-accent underline">
                  {openAudits} open
                </Link>
              </>
            )}
          </>
        ),
        From: oneLine(contractWords(terms), 2000),
        Paths: list(terms.paths),
        Never: list(terms.exclude),
        Size: `Up to ${counted(terms.maxFiles, "file")} and ${counted(terms.maxLines, "line")}`,
        Risks: list(terms.tolerate) ?? "None passes",
        Unasked: level === "act" ? grants : null,
      }}
    />
  );
}

function Evidence({ dial: { recommendation, exceedsEvidence } }: { dial: Dial }): ReactNode {
  const { lowerBound, earned, next } = recommendation;
  return (
    <div className="grid content-start gap-2 p-4 text-sm">
      <p>
        <span className="text-muted">Recommended: </span>
        <span className="font-medium">{levelWords(earned.level, earned)}</span>
      </p>
      <div aria-hidden className="flex items-center gap-3">
        <svg className="h-3 grow" width="100%">
          <rect y="3" width="100%" height="6" rx="3" className="fill-wash" />
          <rect y="3" width={`${lowerBound * 100}%`} height="6" rx="3" className="fill-accent" />
          {next && <rect x={`${next.bound * 100}%`} width="2" height="12" className="fill-ink" />}
        </svg>
        <span className="shrink-0 text-xs text-muted tabular-nums">{formatBound(lowerBound)}</span>
      </div>
      <p>{evidenceWords(recommendation)}</p>
      {next && <p className="text-muted">{nextStepWords(next)}</p>}
      {exceedsEvidence && <Notice tone="warn">The dial is set higher than the evidence has earned.</Notice>}
    </div>
  );
}

function Lower({ kind }: { kind: string }): ReactNode {
  const [trpc, api, cache] = [useTRPC(), useTRPCClient(), useQueryClient()];
  return (
    <FormDialog
      trigger={<Button icon={<ArrowDownToLine />}>Lower…</Button>}
      title={`Review all ${kind} work again?`}
      lead="It holds from the next run and the next call. Only a lead can raise the dial again."
      action="Lower the dial"
      send={async (form) => {
        await api.autonomy.lower.mutate({ kind, reason: String(form.get("reason")).trim() || undefined });
        await cache.invalidateQueries(trpc.autonomy.pathFilter());
      }}
    >
      <Field label="Reason" name="reason" hint="Optional. It goes in the dial's history." />
    </FormDialog>
  );
}
