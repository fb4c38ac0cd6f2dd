// A background job that does its best to outlive the sandbox, and how the host tells whether it has.
import { closeSync, constants, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "@/server/base/errors";
import { orNothing } from "../paths";

const PATIENCE_MS = 1000;
const LOOK_EVERY_MS = 10;

/** It leaves its session and drops its mark where it can, and ends by itself once the workspace has gone. */
export const START_STRAGGLER = `
  mkfifo held && exec 9<>held
  [[ -x /usr/bin/setsid ]] && detach=/usr/bin/setsid
  $detach "$BASH" -c 'ulimit -S -x unlimited; while echo >> beats; do sleep 0.2 9>&-; done &' >/dev/null 2>&1`;

/** Call it while the sandbox is open, and what it returns once that has closed. */
export function watchStraggler(workspace: string): () => Promise<boolean> {
  const pipe = join(workspace, "held");
  if (hasWriter(pipe)) {
    return async () => {
      for (let waited = 0; waited < PATIENCE_MS && hasWriter(pipe); waited += LOOK_EVERY_MS) await sleep(LOOK_EVERY_MS);
      return hasWriter(pipe);
    };
  }
  // A pipe does not lead out of a virtual machine, but a file does.
  const beats = (): number | undefined => orNothing(() => statSync(join(workspace, "beats")).size);
  return async () => {
    const before = beats();
    await sleep(PATIENCE_MS);
    return beats() !== before;
  };
}

function hasWriter(pipe: string): boolean {
  const descriptor = orNothing(() => openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK));
  if (descriptor === undefined) return false;
  try {
    return readSync(descriptor, Buffer.alloc(1)) > 0;
  } catch (error) {
    return codeOf(error) === "EAGAIN";
  } finally {
    closeSync(descriptor);
  }
}
