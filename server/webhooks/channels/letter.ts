import type { WebhookMessage } from "@/server/run/webhook-events";

/** What a channel is given to send. */
export interface Letter {
  /** The same on every attempt. */
  id: string;
  message: WebhookMessage;
  /** Of the page that it is about. Null while Belay does not know its own address. */
  url: string | null;
  /** Throws once the attempt's time is up. Asked just before the first byte, since a frozen process misses its timers. */
  requireInTime(): void;
  timeoutMs: number;
  stop: AbortSignal;
}

export interface Outcome {
  /** `retry` may work later. `refused` will not. `gone` says that the endpoint wants nothing more. */
  kind: "delivered" | "retry" | "refused" | "gone";
  /** The status of the HTTP or SMTP answer. */
  code?: number | undefined;
  detail: string;
  /** The wait that the receiver asked for. */
  askedMs?: number | undefined;
}
