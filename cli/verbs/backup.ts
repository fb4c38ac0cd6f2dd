import { access, constants, open, stat, type FileHandle } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { operator } from "@/server/auth/caller";
import { backUp } from "@/server/backup/backup";
import { restore as restoreBackup, type Restored } from "@/server/backup/restore";
import { sha256 } from "@/server/base/digest";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { readSettings, type Settings } from "@/server/machine/settings";
import { counted, formatBytes } from "@/server/receipt/figures";
import { EXIT } from "../exit";
import { print, printJson, table, tell, type JsonOption } from "../output";
import { announcedServer } from "../server-file";
import { shutdownSignal } from "../shutdown";

export async function backup(path: string, { json }: JsonOption): Promise<number> {
  const settings = ownSettings("backup");
  const file = await writable(path);
  const made = await untilStopped("No backup was written", (stop) => backUp(settings, file, stop));
  if (!made) return EXIT.interrupted;
  const { size } = await stat(file);
  if (json) printJson({ file, bytes: size, ...made });
  else print(`Backed up ${contentsOf(made)} to ${oneLine(file, 4096)} (${formatBytes(size)}).`);
  tell("The backup is not encrypted. It holds every run's source and the keys to every secret, so guard it.");
  for (const name of made.keySettings) tell(`The key that ${name} gives is not in it. Keep that yourself.`);
  return EXIT.ok;
}

export async function restore(path: string, { json, pause }: JsonOption & { pause: boolean }): Promise<number> {
  const settings = ownSettings("restore");
  const file = await readable(path);
  const pausedBy = pause ? operator().actor : undefined;
  const restored = await untilStopped("Nothing was restored", (stop) =>
    restoreBackup(settings, { file, pausedBy, stop }),
  ).finally(() => file.close());
  if (!restored) return EXIT.interrupted;
  if (json) printJson(restored);
  else print(reportOf(restored, pause));
  for (const name of restored.missingSettings)
    tell(`A key came from ${name}, so it is not in the backup. Set it as before.`);
  return EXIT.ok;
}

/** These verbs open the database themselves, so they must not quietly take another than the other verbs do. */
function ownSettings(verb: string): Settings {
  const settings = readSettings();
  if (settings.env.BELAY_URL?.trim()) {
    throw new BelayError(
      "bad_input",
      `"belay ${verb}" cannot work through BELAY_URL. Run it on the server, without that.`,
    );
  }
  const server = announcedServer(settings);
  if (server && server.database !== sha256(settings.databaseUrl ?? "")) {
    throw new BelayError(
      "bad_input",
      "The Belay that runs in this BELAY_HOME has a DATABASE_URL. Set the same one here.",
    );
  }
  return settings;
}

/** Undefined when Ctrl-C ended the work. */
async function untilStopped<Result>(
  outcome: string,
  work: (stop: AbortSignal) => Promise<Result>,
): Promise<Result | undefined> {
  const stop = shutdownSignal();
  try {
    return await work(stop);
  } catch (cause) {
    if (stop.aborted) return void tell(`${outcome}.`);
    if (cause instanceof BelayError) throw cause;
    throw new BelayError("setup", `${outcome} (${messageOf(cause)}). Put that right and try again.`, { cause });
  }
}

async function writable(path: string): Promise<string> {
  const file = resolve(path);
  const refusal = (why: string): BelayError =>
    new BelayError("bad_input", `Cannot write ${path} (${why}). Name another file.`);
  if (path === "-" || (await stat(file).catch(() => undefined))?.isFile() === false)
    throw refusal("it is not a plain file");
  await access(`${dirname(file)}/`, constants.W_OK).catch((error: unknown) => {
    throw refusal(codeOf(error) ?? messageOf(error));
  });
  return file;
}

async function readable(path: string): Promise<FileHandle> {
  try {
    if ((await stat(path)).isFile()) return await open(path);
    throw new Error("it is not a plain file");
  } catch (error) {
    const fix = 'Give a file that "belay backup" wrote.';
    throw new BelayError("bad_input", `Cannot read ${path} (${codeOf(error) ?? messageOf(error)}). ${fix}`);
  }
}

function contentsOf({ runs, blobs, keys }: Pick<Restored, "runs" | "blobs" | "keys">): string {
  return `${counted(runs, "run")}, ${counted(blobs, "blob")} and ${counted(keys.length, "key")}`;
}

function reportOf(restored: Restored, paused: boolean): string {
  const { createdAt, unfinished } = restored;
  const summary = `Restored ${contentsOf(restored)}, as of ${oneLine(createdAt)}.`;
  if (!paused || unfinished.length === 0) return summary;
  return [
    summary,
    "\nThese runs had not finished, and are paused:",
    table(unfinished.map(({ runId, name }) => ["", runId, oneLine(name, 80)])),
    "\nWhatever they did after that time is not in the backup, and they would do it again.",
    'Check the services that each one can reach, then "belay resume RUN" or "belay cancel RUN".',
  ].join("\n");
}
