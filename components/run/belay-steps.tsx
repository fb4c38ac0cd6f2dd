import { Package, Shield } from "lucide-react";
import type { ReactNode } from "react";
import { SetupRow } from "@/components/evidence/check-row";
import { RulingRows } from "@/components/evidence/ruling-row";
import { VerificationRows } from "@/components/evidence/verification-rows";
import { StatusText } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import { oneLine } from "@/server/base/visible";
import { ladderOf } from "@/server/contract/ladder";
import type { RunState } from "@/server/run/state";
import { verdictOf } from "@/server/run/verdict";
import { JudgeReplies } from "./judge-replies";
import { Step, StepText } from "./step";
import { eventsOf, type Entry } from "./story";
import { TracesLeft } from "./traces-left";

interface Props {
  entry: Entry;
  run: RunState;
  /** It may still be going on. */
  live: boolean;
}

export function SetupStep({ entry, run: { contract }, live }: Props): ReactNode {
  const [prepared] = eventsOf(entry, "workspace.prepared");
  const unfinished = live ? "Setting up the workspace…" : "The workspace's set-up was cut short.";
  return (
    <Step icon={Package}>
      <StepText>
        <p>
          {prepared
            ? `Made a private copy${prepared.sandbox.isolated ? `, sandboxed by ${prepared.sandbox.driver}` : ""}.`
            : unfinished}
        </p>
      </StepText>
      {prepared?.sandbox.isolated === false && <Notice tone="bad">Commands run with no sandbox.</Notice>}
      {prepared?.setup && (
        <div className="panel">
          <SetupRow command={contract.workspace.setup} outcome={prepared.setup} />
        </div>
      )}
      <TracesLeft events={entry.events} />
    </Step>
  );
}

export function VerificationStep({ entry, run: { runId, contract, attested }, live }: Props): ReactNode {
  const [started] = eventsOf(entry, "verification.started");
  const [finished] = eventsOf(entry, "verification.finished");
  const checks = eventsOf(entry, "check.finished").map(({ result }) => result);
  const verification = {
    violations: finished?.violations ?? [],
    unapproved: attested?.unapproved ?? [],
    judgeEdits: finished?.judgeEdits ?? [],
    setup: finished?.setup,
    checks,
    rulings: eventsOf(entry, "sentence.ruled").map(({ ruling }) => ruling),
  };
  const status =
    started && finished
      ? VERDICT[verdictOf(contract, { ...started, ...verification })]
      : live
        ? RUN_STATUS.running
        : VERDICT.stopped;
  const running = !finished && live ? eventsOf(entry, "check.started")[checks.length]?.name : undefined;
  const ladder = ladderOf(contract).map(({ check }) => check);
  const unrun = ladder.filter(({ name }) => !checks.some((check) => check.name === name));
  return (
    <Step icon={finished ? status.icon : Shield} tone={status.tone}>
      <section aria-label={`Verification ${started?.attempt}`} className="panel divide-y">
        <header className="flex min-h-9 items-center gap-2 bg-sunken px-3 py-2 text-sm">
          <h3 className="font-semibold">Verification</h3>
          <span className="text-xs text-muted max-sm:hidden">by Belay, on a fresh copy</span>
          <span className="ml-auto flex">
            <StatusText {...status} />
          </span>
        </header>
        <VerificationRows runId={runId} verification={verification} setupCommand={contract.workspace.setup} />
        {unrun.map(({ name }) => (
          <p key={name} className="flex items-center justify-between gap-2 py-2 pr-3 pl-8.5 text-sm text-muted">
            {oneLine(name)}
            {name === running ? (
              <StatusText {...RUN_STATUS.running} />
            ) : (
              <span className="shrink-0 text-xs">{live && !finished ? "Next" : "Not run"}</span>
            )}
          </p>
        ))}
        {ladder.length === 0 && <p className="px-3 py-2 text-sm text-muted">The contract has no check to run.</p>}
        <JudgeReplies events={eventsOf(entry, "judge.replied")} />
        <RulingRows rulings={verification.rulings} />
      </section>
      <TracesLeft events={entry.events} />
    </Step>
  );
}
