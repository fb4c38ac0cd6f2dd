import { openJournal } from "@/server/journal/journal";
import { readSettings } from "@/server/machine/settings";
import { selectSandbox } from "@/server/sandbox/select";
import { startWorker } from "@/workers/worker";
import { EXIT } from "../exit";
import { print } from "../output";
import { aborted, shutdownSignal } from "../shutdown";

export async function worker({ concurrency }: { concurrency: number }): Promise<number> {
  const settings = readSettings();
  const sandbox = await selectSandbox(settings);
  const journal = await openJournal(settings);
  try {
    const shutdown = shutdownSignal();
    const running = await startWorker({ settings, journal, sandbox }, concurrency);
    print(`The worker is ready for ${concurrency} runs at once. Ctrl-C stops it.`);
    await aborted(shutdown);
    await running.stop();
    return EXIT.ok;
  } finally {
    await journal.close();
  }
}
