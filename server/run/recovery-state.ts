import { NO_CALLS, type LoopWatch } from "./loops";

/** What recovery remembers of a run. */
export interface RecoveryState {
  calls: LoopWatch;
  /** The agent's own, while a subagent works. */
  parentCalls: LoopWatch;
  /** How often a person has answered or written. */
  heard: number;
  /** How many verifications there were when a person last did, and when an effect was last prepared. */
  heardAfter: number;
  effectAfter: number;
  /** This attempt follows two that failed alike on the same files. */
  isRepeating: boolean;
  /** Since the model last replied. */
  compactions: number;
  /** The first turn that was asked of the fallback model. */
  fallbackFrom?: number;
  /** A reviewer took this attempt as the result, in place of `lastTree`. */
  taken?: { attempt: number; lastTree: string };
}

export const NO_RECOVERY: RecoveryState = {
  calls: NO_CALLS,
  parentCalls: NO_CALLS,
  heard: 0,
  heardAfter: 0,
  effectAfter: 0,
  isRepeating: false,
  compactions: 0,
};
