import type { CommandOutcome } from "@/server/run/values";
import type { SandboxSession } from "@/server/sandbox/sandbox";

const OUTPUT_BYTES = 16_000;
/** The check's own timeout comes through the signal. */
export const UNTIL_ABORTED_MS = 24 * 60 * 60_000;

/** Runs a script, and returns its standard output apart. That is undefined when it is over `limitBytes`. */
export async function runForOutput(
  session: SandboxSession,
  { script, limitBytes, signal }: { script: string; limitBytes: number; signal: AbortSignal },
): Promise<{ outcome: CommandOutcome; stdout: string | undefined }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const onStdout = (chunk: Uint8Array): void => {
    if ((size += chunk.length) <= limitBytes) chunks.push(new Uint8Array(chunk));
  };
  const outcome = await session.spawn({
    script,
    strict: true,
    timeoutMs: UNTIL_ABORTED_MS,
    outputLimit: OUTPUT_BYTES,
    onStdout,
    signal,
  });
  signal.throwIfAborted();
  return { outcome, stdout: size > limitBytes ? undefined : new TextDecoder().decode(Buffer.concat(chunks)) };
}
