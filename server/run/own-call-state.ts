import type { ToolCall } from "./values";

/** A call that an agent makes with a tool of its own, and whose end it has yet to report. */
export interface RunningCall extends ToolCall {
  started: boolean;
  /** The file that it was given leave to change, with symbolic links resolved. */
  writes?: string | undefined;
}

/** What an ACP agent does with its own tools. Belay rules on those calls, and does not make them. */
export interface OwnCalls {
  running: RunningCall[];
  /** An approval that came after the process which asked had gone. The same call may use it, once. */
  unspent?: { call: ToolCall; approvalId: string } | undefined;
  /** The first calls that it made without asking, and that policy would have held or refused. */
  unasked: { call: ToolCall; rule: string }[];
}
