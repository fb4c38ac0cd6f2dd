import { clsx } from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge, StatusText, type Status } from "@/components/ui/badge";
import { CHECK, NO_RULING, RULING, SCRIPTED } from "@/components/ui/statuses";
import type { CandidateView } from "@/server/api/candidate-views";
import { oneLine } from "@/server/base/visible";
import type { Contract } from "@/server/contract/contract";
import { ladderOf } from "@/server/contract/ladder";
import { counted, formatDuration, formatSpend, formatTests } from "@/server/receipt/figures";
import type { Receipt } from "@/server/receipt/receipt";
import { standingOf, WINNER } from "./standings";

/** `receipt` is there once the candidate has finished. */
export type Column = CandidateView & { receipt: Receipt | undefined };

type Row = [label: string, cell: (column: Column) => ReactNode];

const NOT_RUN: Status = { ...NO_RULING, label: "Not run" };
const NOT_YET = <span className="text-muted">–</span>;
const LABEL_CHARACTERS = 80;

function rowsFor(contract: Contract): Row[] {
  const ofReceipt = (label: string, cell: (receipt: Receipt) => ReactNode): Row => [
    label,
    ({ receipt }) => (receipt ? cell(receipt) : NOT_YET),
  ];
  return [
    [
      "Verdict",
      (column) => (
        <Noted note={column.stopReason && `Stop reason: ${column.stopReason}`}>
          <Badge {...standingOf("candidate", column)} />
        </Noted>
      ),
    ],
    ...ladderOf(contract).map(({ check }) =>
      ofReceipt(check.name, ({ checks }) => {
        const result = checks.find(({ name }) => name === check.name);
        return (
          <Noted note={result?.tests && formatTests(result.tests)}>
            <StatusText {...(result ? CHECK[result.status] : NOT_RUN)} />
          </Noted>
        );
      }),
    ),
    ...contract.acceptance.sentences.map((text) =>
      ofReceipt(text, ({ judged }) => {
        const ruling = judged.find(({ sentence }) => sentence === text);
        return <StatusText {...(ruling ? RULING[ruling.decision] : NO_RULING)} />;
      }),
    ),
    [
      "Cost",
      ({ cost }) => (
        <Noted note={`${(cost.inputTokens + cost.outputTokens).toLocaleString("en")} tokens`}>
          {formatSpend(cost)}
        </Noted>
      ),
    ],
    ["Time", ({ activeMs }) => formatDuration(activeMs)],
    ["Work", ({ attempts, turns }) => `${counted(attempts, "attempt")}, ${counted(turns, "turn")}`],
    ofReceipt("Changed", ({ changed }) => counted(changed.length, "file")),
    ofReceipt("Risks", ({ runId, risks }) => (
      <Link href={`/runs/${runId}/receipt`} className="text-accent hover:underline">
        {risks.length || "None"} on its receipt
      </Link>
    )),
  ];
}

/** Side by side where there is room, and one below the other on a phone. */
export function CandidateTable({ contract, columns }: { contract: Contract; columns: Column[] }): ReactNode {
  const rows = rowsFor(contract);
  return (
    <div className="grid grid-cols-1 gap-3 sm:grid-cols-[repeat(auto-fit,minmax(17rem,1fr))]">
      {columns.map((column) => (
        <article
          key={column.runId}
          aria-label={oneLine(column.name)}
          className={clsx("panel grid grid-rows-subgrid gap-0 divide-y text-sm", column.rank === 1 && "border-accent")}
          style={{ gridRow: `span ${rows.length + 1}` }}
        >
          <Heading {...column} />
          {rows.map(([label, cell], index) => (
            <dl key={index} className="grid grid-cols-[5.5rem_minmax(0,1fr)] gap-x-2 px-3 py-2">
              <dt className="text-muted">{oneLine(label, LABEL_CHARACTERS)}</dt>
              <dd className="tabular-nums">{cell(column)}</dd>
            </dl>
          ))}
        </article>
      ))}
    </div>
  );
}

function Heading({ name, runId, rank, model, agent, scripted }: Column): ReactNode {
  const maker = [agent, model].filter(Boolean).join(" with ");
  return (
    <header className="grid content-start gap-0.5 bg-sunken px-3 py-2.5">
      <div className="flex items-start justify-between gap-2">
        <h2 className="min-w-0 font-medium">
          <Link href={`/runs/${runId}`} className="hover:underline">
            {oneLine(name)}
          </Link>
        </h2>
        {rank === 1 ? (
          <Badge {...WINNER} />
        ) : (
          rank && <span className="shrink-0 text-xs leading-5 text-muted">Rank {rank}</span>
        )}
      </div>
      {!name.startsWith(maker) && <p className="truncate text-xs text-muted">{oneLine(maker)}</p>}
      {scripted && <StatusText {...SCRIPTED} />}
    </header>
  );
}

function Noted({ note, children }: { note: string | null | undefined; children: ReactNode }): ReactNode {
  return (
    <div className="grid justify-items-start gap-0.5">
      {children}
      {note && <span className="text-xs text-muted">{note}</span>}
    </div>
  );
}
