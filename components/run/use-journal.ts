import { useEffect, useRef, useState } from "react";
import { useTRPCClient } from "@/components/api/client";
import { statusOf } from "@/components/api/failure";
import type { JournalEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { RunState } from "@/server/run/state";

/** The first event after a quiet spell is drawn at once, and a stream of them this often. */
const BATCH_MS = 50;
const RECONNECT_MS = 3000;

export interface FollowedJournal {
  events: JournalEvent[];
  run?: RunState;
  /** Why the stream is broken just now. It is being opened again. */
  error?: unknown;
}

/** Follows a run's journal. A browser allows six connections to a server, so a hidden tab gives its own up. */
export function useJournal(runId: string): FollowedJournal & { followAgain(): void } {
  const client = useTRPCClient();
  const [journal, setJournal] = useState<FollowedJournal>({ events: [] });
  /** The stream ends with the run, so a run that is reopened needs a new one. */
  const reopen = useRef(() => {});

  useEffect(() => {
    const events: JournalEvent[] = [];
    let run: RunState | undefined;
    let error: unknown;
    let ended = false;
    let publishedAt = -Infinity;
    let stream: { unsubscribe(): void } | undefined;
    let batch: ReturnType<typeof setTimeout> | undefined;
    let retry: ReturnType<typeof setTimeout> | undefined;

    const publishSoon = (): void => {
      batch ??= setTimeout(
        () => {
          batch = undefined;
          publishedAt = performance.now();
          setJournal({ events: [...events], run, error });
        },
        Math.max(0, publishedAt + BATCH_MS - performance.now()),
      );
    };
    const report = (cause: unknown): void => {
      error = cause;
      publishSoon();
    };
    const refused = (cause: unknown): void => {
      ended ||= statusOf(cause) === 404 || statusOf(cause) === 400;
      report(cause);
    };
    const close = (): void => {
      clearTimeout(retry);
      stream?.unsubscribe();
      stream = undefined;
    };
    const follow = (): void => {
      close();
      if (ended || document.hidden) return;
      stream = client.runs.events.subscribe(
        { runId, lastEventId: events.length },
        {
          onData: ({ data }) => {
            const event = data as JournalEvent;
            if (event.seq <= events.length) return;
            events.push(event);
            run = fold(run, event);
            report(undefined);
          },
          onConnectionStateChange: (connection) => {
            if (connection.error || connection.state === "pending") report(connection.error ?? undefined);
          },
          onStopped: () => {
            ended = Boolean(run?.finished);
            if (!ended) retry = setTimeout(follow, RECONNECT_MS);
          },
          onError: (cause) => {
            retry = setTimeout(follow, RECONNECT_MS);
            // EventSource hides the status of a refusal, so a plain request asks for it.
            client.runs.get.query({ runId }).then(() => report(cause), refused);
          },
        },
      );
    };

    reopen.current = () => {
      ended = false;
      follow();
    };
    follow();
    document.addEventListener("visibilitychange", follow);
    return () => {
      document.removeEventListener("visibilitychange", follow);
      close();
      clearTimeout(batch);
    };
  }, [client, runId]);

  return { ...journal, followAgain: () => reopen.current() };
}
