import { boundText } from "@/server/base/bounded-text";
import { messageOf } from "@/server/base/errors";
import { fitsTool } from "@/server/policy/tool-patterns";
import { isSubagent } from "@/server/run/children";
import type { Hook, HookRecord, HookTime } from "@/server/run/harness";
import type { CallResult } from "@/server/run/records";
import { editOf, type OpenCall } from "@/server/run/state";
import type { Screened } from "../screen";
import type { Gateway, Outcome } from "../tool";
import { replyOf, type Reply } from "./hook-reply";

const WORDS_BYTES = 4000;
const SHOWN_BYTES = 32_000;
/** What these give back is a person's answer or Belay's own word, and no tool's output. */
const NO_OUTPUT = new Set(["ask_human", "finish"]);

/** Undefined when no hook is about this call, which then costs nothing. */
export function hooksAround(gateway: Gateway, call: OpenCall): CallHooks | undefined {
  const all = gateway.recorder.run.harnessVersion?.hooks;
  const hooks = all?.filter(({ tools }) => tools.some((pattern) => fitsTool(call.name, pattern)));
  return hooks?.length ? new CallHooks(gateway, call, hooks) : undefined;
}

/** The middleware around one call. It can only hold a call back and add to, or replace, what the model reads. */
export class CallHooks {
  readonly #gateway: Gateway;
  readonly #call: OpenCall;
  readonly #hooks: Hook[];
  readonly #records: HookRecord[] = [];
  readonly #advice: string[] = [];
  #args: unknown;

  constructor(gateway: Gateway, call: OpenCall, hooks: Hook[]) {
    this.#gateway = gateway;
    this.#call = call;
    this.#hooks = hooks;
    this.#args = editOf(gateway.recorder.run, call)?.args ?? call.args;
  }

  /** After policy, and both before a person is asked and after they approve. It gives back `screened`, or a refusal. */
  async before(screened: Screened): Promise<Screened> {
    if (screened.outcome === "stop") return screened;
    this.#args = screened.args;
    const { started, name, approvalId } = this.#call;
    // A refusal would then tell a falsehood: the call may have run, or the person has answered.
    if (started || (name === "ask_human" && approvalId !== undefined)) return screened;
    for (const hook of this.#hooks) {
      const reply = await this.#ask(hook, "before", {});
      const refusal =
        "fault" in reply
          ? `The call did not run, because the hook ${hook.name}, which must pass it, ${reply.fault}. A person has to mend the harness.`
          : reply.refuse && `The hook ${hook.name} refused this call: ${this.#bound(reply.refuse, WORDS_BYTES)}`;
      if (refusal) return { outcome: "stop", result: { status: "refused", output: refusal } };
    }
    return screened;
  }

  /** What the hooks add to the result. Its status and output stay as the tool gave them. */
  async after({ status, output: whole }: Outcome): Promise<Pick<CallResult, "shown" | "hooks" | "notes">> {
    const hasOutput = (status === "ok" || status === "error") && !NO_OUTPUT.has(this.#call.name);
    let shown: string | undefined;
    for (const hook of hasOutput ? this.#hooks.filter(({ after }) => after) : []) {
      const reply = await this.#ask(hook, "after", { status, output: shown ?? this.#gateway.vault.redact(whole) });
      if ("fault" in reply) {
        shown = `The call ran, with the status "${status}". Its output is withheld, because the hook ${hook.name} ${reply.fault}. A person has to mend the harness.`;
        break;
      }
      shown = reply.output ?? shown;
    }
    return {
      shown: shown === undefined ? undefined : this.#bound(shown, SHOWN_BYTES) || "A hook left nothing of the output.",
      hooks: this.#records.length > 0 ? this.#records : undefined,
      notes: this.#advice,
    };
  }

  async #ask(hook: Hook, when: HookTime, more: object): Promise<Reply | { fault: string }> {
    const command = hook[when];
    if (command === undefined) return {};
    const began = performance.now();
    const reply = await this.#run(hook, when, command, { ...this.#input(when), ...more });
    const record = { name: hook.name, when, durationMs: Math.round(performance.now() - began) };
    if ("fault" in reply) {
      this.#records.push({ ...record, did: "failed", fault: [reply.fault, reply.printed].filter(Boolean).join(": ") });
      return reply;
    }
    if (reply.advice) this.#advice.push(`The hook ${hook.name} advises: ${this.#bound(reply.advice, WORDS_BYTES)}`);
    this.#records.push({ ...record, did: deedIn(reply) });
    return reply;
  }

  async #run(hook: Hook, when: HookTime, command: string, input: object): Promise<ReturnType<typeof replyOf>> {
    const { hooks, signal } = this.#gateway;
    if (when === "before") {
      const answered = await hooks.run(hook, command, input, signal);
      signal.throwIfAborted();
      return replyOf(when, answered);
    }
    // The call has run, so nothing may keep its outcome from the journal now.
    return hooks.run(hook, command, input).then(
      (answered) => replyOf(when, answered),
      (error: unknown) => ({ fault: "could not be started", printed: messageOf(error) }),
    );
  }

  #input(when: HookTime): object {
    const { run } = this.#gateway.recorder;
    return {
      when,
      tool: this.#call.name,
      args: this.#args,
      run: {
        objective: run.contract.objective,
        attempt: run.attempt,
        turn: run.turn,
        subagent: isSubagent(run),
        calls: run.callCounts,
        changed: run.context.changes.map(({ path }) => path),
      },
    };
  }

  #bound(text: string, bytes: number): string {
    return boundText(this.#gateway.vault.redact(text), bytes);
  }
}

function deedIn({ refuse, output, advice }: Reply): HookRecord["did"] {
  if (refuse) return "refused";
  if (typeof output === "string") return "reshaped";
  return advice ? "advised" : "passed";
}
