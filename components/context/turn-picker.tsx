import { ChevronLeft, ChevronRight } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import type { Inspection } from "@/server/run/inspection";
import { contextPath } from "./context-link";

export function TurnPicker({ runId, turn, lastTurn }: Pick<Inspection, "runId" | "turn" | "lastTurn">): ReactNode {
  const router = useRouter();
  const go = (to: number): void => router.push(contextPath(runId, to), { scroll: false });
  return (
    <form className="flex items-center gap-2 text-sm" action={(form) => go(Number(form.get("turn")))}>
      <Button aria-label="Previous turn" icon={<ChevronLeft />} disabled={turn <= 1} onClick={() => go(turn - 1)} />
      <label className="flex items-center gap-2 text-muted">
        Turn
        <input
          key={turn}
          name="turn"
          type="number"
          required
          min={1}
          max={lastTurn}
          defaultValue={turn}
          className="h-10 w-20 rounded-md border border-line-strong bg-panel px-2 text-ink tabular-nums sm:h-8"
        />
      </label>
      <span className="text-muted tabular-nums">of {lastTurn}</span>
      <Button aria-label="Next turn" icon={<ChevronRight />} disabled={turn >= lastTurn} onClick={() => go(turn + 1)} />
    </form>
  );
}
