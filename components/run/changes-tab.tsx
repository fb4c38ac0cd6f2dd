import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, FileDiff } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { PatchView } from "@/components/diff/patch-view";
import { RunDiff } from "@/components/diff/run-diff";
import { Button } from "@/components/ui/button";
import { Choice, filterLook } from "@/components/ui/choice";
import { useKeys } from "@/components/ui/keys";
import { countIn, setQuery } from "@/components/ui/query";
import { Empty, Loaded } from "@/components/ui/states";
import { oneLine } from "@/server/base/visible";
import type { ForkPoint } from "@/server/receipt/fork-points";
import type { RunState } from "@/server/run/state";
import { eventPath } from "./step-links";

/** The list offers this many checkpoints on each side of the chosen one, and every verification. */
const OFFERED_AROUND = 100;
const DESCRIPTION_CHARACTERS = 60;

/** The run's changes as they stand, or as they were at a checkpoint. */
export function ChangesTab({ run, checkpoints }: { run: RunState; checkpoints: ForkPoint[] }): ReactNode {
  const { runId } = run;
  const query = useSearchParams();
  const [at, since] = [countIn(query, "at"), countIn(query, "since")];
  const index = at === undefined ? checkpoints.length : checkpoints.findLastIndex(({ seq }) => seq <= at);
  const chosen = checkpoints[index];

  const choose = (to: number, isAlone = since !== undefined): void => {
    const before = isAlone && checkpoints[to] && (checkpoints[to - 1] ?? checkpoints[to]);
    setQuery({ at: checkpoints[to]?.seq, since: before ? before.seq : undefined }, "replace");
  };
  const earlier = index > 0 ? () => choose(index - 1) : undefined;
  const later = chosen && (() => choose(index + 1));
  useKeys({ "[": earlier, "]": later });

  const offered = checkpoints.flatMap(({ seq, kind, description }, place) =>
    kind !== "change" || Math.abs(place - index) <= OFFERED_AROUND
      ? [[place, { label: `Event ${seq}: ${oneLine(description, DESCRIPTION_CHARACTERS)}` }] as const]
      : [],
  );
  return (
    <>
      <div className="mb-4 flex flex-wrap items-center gap-2">
        <div className="flex max-w-full items-center gap-1.5">
          <Button
            aria-label="Earlier checkpoint"
            title="Earlier ([)"
            icon={<ChevronLeft />}
            disabled={!earlier}
            onClick={earlier}
          />
          <Choice
            label="Checkpoint"
            any={run.finished ? "The result" : "The latest files"}
            value={chosen && String(index)}
            options={Object.fromEntries(offered)}
            onChange={(place) => choose(Number(place ?? checkpoints.length))}
          />
          <Button
            aria-label="Later checkpoint"
            title="Later (])"
            icon={<ChevronRight />}
            disabled={!later}
            onClick={later}
          />
        </div>
        {chosen && (
          <>
            <button
              type="button"
              aria-pressed={since !== undefined}
              onClick={() => choose(index, since === undefined)}
              className={filterLook(since)}
            >
              This step alone
            </button>
            <Link href={eventPath(runId, chosen.seq)} className="px-1 py-1.5 text-sm text-accent hover:underline">
              Show in the trace
            </Link>
          </>
        )}
      </div>
      {at !== undefined ? (
        <DiffAt runId={runId} at={at} since={since} />
      ) : run.tree === run.base.tree ? (
        <Empty icon={FileDiff} title={run.finished ? "No file changed" : "No file has changed yet"}>
          What the agent changes is shown here as a diff from what the run started with.
        </Empty>
      ) : (
        <RunDiff runId={runId} tree={run.tree} />
      )}
    </>
  );
}

function DiffAt(range: { runId: string; at: number; since: number | undefined }): ReactNode {
  const diff = useQuery(useTRPC().runs.diff.queryOptions(range, { staleTime: Infinity }));
  return (
    <Loaded key={`${range.since} ${range.at}`} query={diff} what="the diff" rows={2}>
      {({ patch }) =>
        patch === "" ? (
          <Empty icon={FileDiff} title="No file differs">
            {range.since === undefined ? "At this point the files were as in the base." : "This step changed no file."}
          </Empty>
        ) : (
          <PatchView patch={patch} />
        )
      }
    </Loaded>
  );
}
