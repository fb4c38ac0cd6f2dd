import { useMutation } from "@tanstack/react-query";
import { ArrowDown, RotateCw } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { RUN_STATUS } from "@/components/ui/statuses";
import { TONE_TEXT } from "@/components/ui/tone";
import type { RunState } from "@/server/run/state";
import type { Activity } from "./activity";

const NEAR_END_PX = 80;

/** Says what the run is doing. It stays in sight at the foot of the window, wherever the trace is scrolled to. */
export function ActivityBar({
  run,
  activity,
  onShowAsked,
}: {
  run: RunState;
  activity: Activity;
  /** Present while one of its steps waits for an answer. */
  onShowAsked: (() => void) | undefined;
}): ReactNode {
  const resume = useMutation(useTRPC().runs.resume.mutationOptions());
  const canResume = useCan("reviewer");
  const { icon: Icon, tone } = RUN_STATUS[activity.status];
  const end = useRef<HTMLDivElement>(null);
  const following = useRef(false);

  useEffect(() => {
    const onScroll = (): void => {
      following.current = (end.current?.getBoundingClientRect().top ?? Infinity) < innerHeight + NEAR_END_PX;
    };
    addEventListener("scroll", onScroll, { passive: true });
    return () => removeEventListener("scroll", onScroll);
  }, []);
  useEffect(() => {
    if (following.current && run.head.seq > 1) end.current?.scrollIntoView({ block: "nearest" });
  }, [run.head.seq]);

  const show = onShowAsked ?? ((): void => end.current?.scrollIntoView({ block: "end" }));
  return (
    <>
      <div className="panel sticky bottom-3 z-10 flex min-h-11 items-center gap-2.5 py-1 pr-1.5 pl-3 text-sm shadow-md">
        <Icon className={TONE_TEXT[tone]} />
        <output className="grow">{resume.error ? explain(resume.error) : activity.doing}</output>
        {activity.backingOff && canResume ? (
          <Button icon={<RotateCw />} busy={resume.isPending} onClick={() => resume.mutate({ runId: run.runId })}>
            Resume now
          </Button>
        ) : (
          <Button variant="quiet" icon={<ArrowDown />} onClick={show}>
            {activity.status === "waiting" ? "Show" : "Latest"}
          </Button>
        )}
      </div>
      <div ref={end} className="-mt-3" />
    </>
  );
}
