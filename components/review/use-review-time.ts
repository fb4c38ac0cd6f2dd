import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { ActiveClock } from "./active-clock";

const REPORT_MS = 10_000;
/** No "scroll": the page also scrolls by itself. */
const TOUCHES = ["pointermove", "pointerdown", "keydown", "input", "wheel", "touchmove"];

export interface ReviewTime {
  /** Of every visit by everyone, as last reported. */
  activeMs: number | null;
  /** Reports this visit's time, for the review to count. A failure costs only the last seconds, so it never rejects. */
  report(): Promise<void>;
}

/** Measures this visit while `isMeasured`. Each load of the page is a visit, and the server adds them up. */
export function useReviewTime(runId: string, isMeasured: boolean): ReviewTime {
  const client = useTRPCClient();
  const queries = useQueryClient();
  const options = useTRPC().reviews.time.queryOptions({ runId });
  const { data } = useQuery({ ...options, enabled: isMeasured });
  const current = useRef<{ visit: string; clock: ActiveClock; reportedMs: number }>(undefined);

  async function report(): Promise<void> {
    const state = current.current;
    const activeMs = state?.clock.read(performance.now()) ?? 0;
    if (!state || activeMs <= state.reportedMs) return;
    const input = { runId, visit: state.visit, activeMs };
    const total = await client.reviews.reportTime.mutate(input).catch(() => undefined);
    if (!total) return;
    state.reportedMs = activeMs;
    queries.setQueryData(options.queryKey, total);
  }
  const onTick = useEffectEvent(report);

  useEffect(() => {
    if (!isMeasured) return undefined;
    // `randomUUID` is missing on a plain HTTP address.
    const visit = crypto.getRandomValues(new Uint32Array(2)).join("-");
    const state = { visit, clock: new ActiveClock(), reportedMs: 0 };
    current.current = state;
    const touch = (): void => void (document.hidden || state.clock.touch(performance.now()));
    const leave = (): void => {
      const now = performance.now();
      state.clock.leave(now);
      const activeMs = state.clock.read(now);
      if (activeMs <= state.reportedMs) return;
      // A beacon is still sent when the page is closed or reloaded.
      const body = new Blob([JSON.stringify({ runId, visit, activeMs })], { type: "application/json" });
      navigator.sendBeacon("/api/trpc/reviews.reportTime", body);
    };
    const listening = new AbortController();
    const { signal } = listening;
    for (const type of TOUCHES) addEventListener(type, touch, { signal, capture: true, passive: true });
    addEventListener("focus", touch, { signal });
    for (const type of ["blur", "pagehide"]) addEventListener(type, leave, { signal });
    document.addEventListener("visibilitychange", () => (document.hidden ? leave() : touch()), { signal });
    const timer = setInterval(() => void onTick(), REPORT_MS);
    if (document.hasFocus()) touch();
    return () => {
      clearInterval(timer);
      listening.abort();
      leave();
      current.current = undefined;
    };
  }, [runId, isMeasured]);

  return { activeMs: data?.activeMs ?? null, report };
}
