import type { CommandOutcome } from "@/server/run/values";

/** Something that a check stands on did not work: a set-up, a service, or the program of an isolated check. */
export class CannotRun extends Error {
  readonly outcome: CommandOutcome | undefined;

  /** `message` is a whole sentence for the receipt, and `outcome` holds the output that explains it. */
  constructor(message: string, outcome?: CommandOutcome) {
    super(message);
    this.outcome = outcome;
  }
}
