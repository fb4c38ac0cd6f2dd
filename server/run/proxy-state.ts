/** What an outside agent has used of one model. */
export interface ModelUse {
  id: string;
  replies: number;
  inputTokens: number;
  outputTokens: number;
  /** Null when the price is unknown. */
  usd: number | null;
  /** A ChatGPT plan paid for replies among them. */
  onPlan?: true;
}

export interface ProxyState {
  /** The requests in flight. */
  open: { requestId: string; reservedUsd: number }[];
  /** The start of a process, or a further prompt, counts as a turn, which its first reply then is. */
  hasSpareTurn: boolean;
  models: ModelUse[];
  refusals: string[];
}

export const NO_PROXY: ProxyState = { open: [], hasSpareTurn: false, models: [], refusals: [] };

export function inFlightUsd({ open }: ProxyState): number {
  return open.reduce((total, { reservedUsd }) => total + reservedUsd, 0);
}
