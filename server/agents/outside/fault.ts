import { tailOf } from "@/server/base/bounded-text";
import { plainOutput } from "@/server/base/plain-output";
import type { Stop } from "@/server/run/records";

const TAIL_LINES = 10;
const TAIL_CHARACTERS = 2000;
/** A request to log in is often followed by an address and a code. */
const LOGIN_LINES = 3;

const WANTS_LOGIN =
  /\b(not (logged|signed) in|please (run )?\/?(log|sign) ?in|(log|sign) ?in (is )?required|auth(entication)?[ _](is )?required)\b/i;

type Reason = Extract<Stop["reason"], `agent_${string}` | "model_error">;

/** The agent, and not Belay, cannot go on. The run stops with this reason and keeps its work. */
export class AgentFault extends Error {
  readonly reason: Reason;

  constructor(reason: Reason, message: string) {
    super(message);
    this.reason = reason;
  }

  get stop(): Stop {
    return { reason: this.reason, detail: this.message };
  }
}

/** The end of what a process has printed. */
export class OutputTail {
  #text = "";

  add(text: string): void {
    this.#text = tailOf(this.#text + text, TAIL_CHARACTERS);
  }

  get lines(): string[] {
    return plainOutput(this.#text)
      .split("\n")
      .filter((line) => line.trim() !== "")
      .slice(-TAIL_LINES);
  }

  get endsInLogin(): boolean {
    return this.lines.slice(-LOGIN_LINES).some(wantsLogin);
  }
}

export function wantsLogin(text: string): boolean {
  return WANTS_LOGIN.test(text);
}

export function loginFault(): AgentFault {
  return new AgentFault(
    "agent_login",
    'The agent asks to log in, which it cannot do in a sandbox. Give Belay the provider\'s API key, or work through "agent.remote" or "belay attest", which need none.',
  );
}

/** What it means that an agent's process ended before its work did. */
export function exitFault(
  ending: { exitCode: number | null; signal?: string | null } | undefined,
  { stderr, printed }: Record<"stderr" | "printed", OutputTail>,
): AgentFault {
  if (ending?.exitCode === 126 || ending?.exitCode === 127) {
    const cause = ending.exitCode === 127 ? "was not found" : "is not executable";
    return new AgentFault(
      "agent_missing",
      `The agent's program ${cause} in the sandbox. Put it in the repository or on the operator's PATH, or install it in "workspace.setup".`,
    );
  }
  if (stderr.lines.some(wantsLogin) || printed.endsInLogin) return loginFault();
  const how = !ending
    ? "with its sandbox"
    : ending.signal
      ? `by ${ending.signal}`
      : `with exit code ${ending.exitCode}`;
  return new AgentFault("agent_crashed", `The agent ended ${how}. Its work so far is kept: fork the run to go on.`);
}
