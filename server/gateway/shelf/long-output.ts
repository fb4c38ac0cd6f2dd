import { boundText } from "@/server/base/bounded-text";
import { onShelf, outputFile } from "@/server/base/shelf";
import type { CallResult } from "@/server/run/records";
import { describeSize } from "@/server/workspace/limits";
import type { Workplace } from "../tool";

const MAX_RESULT_BYTES = 32_000;
const SHOWN_OF_A_FILE_BYTES = 12_000;
const MAX_KEPT_BYTES_IN_RUN = 128 * 1024 * 1024;

/** An output as the agent gets it: redacted, and when it is long, only its ends and the name of a file with the rest. */
export async function shownOutput(
  { vault, journal, recorder }: Pick<Workplace, "vault" | "journal" | "recorder">,
  raw: string,
  /** Not what a hook keeps from the agent. */
  mayShelve: boolean = true,
): Promise<Pick<CallResult, "output" | "kept"> & { note?: string }> {
  const text = vault.redact(raw);
  const bytes = Buffer.byteLength(text);
  if (bytes <= MAX_RESULT_BYTES || !mayShelve) return { output: boundText(text, MAX_RESULT_BYTES) };

  const keptSoFar = recorder.run.context.outputs.reduce((sum, output) => sum + output.bytes, 0);
  if (keptSoFar + bytes > MAX_KEPT_BYTES_IN_RUN) {
    const note = `The middle was not kept: this run's long outputs already fill ${describeSize(MAX_KEPT_BYTES_IN_RUN)}. Ask for less.`;
    return { output: boundText(text, MAX_RESULT_BYTES), note };
  }
  const blob = await journal.blobs.put(Buffer.from(text));
  return {
    output: boundText(text, SHOWN_OF_A_FILE_BYTES),
    kept: { blob, bytes },
    note: `The output is in ${onShelf(outputFile(blob))} (${describeSize(bytes)}). Search it or read parts of it there.`,
  };
}
