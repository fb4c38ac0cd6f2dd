import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { inTurns, median, ms, timed, times, type Figure } from "../figures";
import type { Rig, Turn } from "../rig";

const CALLS = 100;
const FILES_PER_FOLDER = 50;
const FOLDERS_PER_PACKAGE = 20;
const run = promisify(execFile);

export async function repositoryOf({ folder }: Rig, files: number, more: Record<string, string> = {}): Promise<string> {
  const top = join(folder, `repository-${files}`);
  for (let index = 0; index < files; index += 1) {
    const number = Math.floor(index / FILES_PER_FOLDER);
    const parent = join(top, `package-${Math.floor(number / FOLDERS_PER_PACKAGE)}`, `module-${number}`);
    if (index % FILES_PER_FOLDER === 0) mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `file-${index}.js`), `export const value = "${index}.0";\n`);
  }
  for (const [path, text] of Object.entries(more)) writeFileSync(join(top, path), text);
  const git = (...args: string[]): Promise<unknown> =>
    run("git", ["-c", "user.name=Bench", "-c", "user.email=bench@belay.invalid", "-c", "gc.auto=0", ...args], {
      cwd: top,
    });
  await git("init", "--quiet");
  await git("add", "--all");
  await git("commit", "--quiet", "--message=Start");
  return top;
}

/** The whole turn, with the call, its checkpoint and both commits. The first tenth warms the sandbox and the caches. */
async function callTime(rig: Rig, source: string, turns: Turn[]): Promise<number> {
  const runId = await rig.start(turns, { workspace: { source } });
  await rig.drive(runId);
  const succeeded = await rig.journal.database.prisma.event.count({
    where: { runId, type: "call.finished", body: { contains: '"status":"ok"' } },
  });
  if (succeeded !== turns.length + 1) throw new Error(`A call of ${runId} failed.`);
  const replies = await rig.replyTimes(runId, turns.length + 1);
  const stride = turns.length / 10;
  const marks = replies.filter((_, index) => index % stride === 0).slice(1);
  return median(marks.slice(1).map((mark, index) => (mark - (marks[index] ?? 0)) / stride));
}

export async function command(rig: Rig): Promise<Figure[]> {
  const source = await repositoryOf(rig, 1000);
  // Each differs, or the run would be stopped as a loop.
  const turns = Array.from({ length: CALLS }, (_, index) => ({
    calls: [{ tool: "run_command", args: { command: `true ${index}` } }],
  }));
  const bareCalls = async (): Promise<void> => {
    for (let index = 0; index < CALLS; index += 1) {
      await run("true");
      await run("git", ["status", "--porcelain"], { cwd: source });
    }
  };
  const { belay, floor } = await inTurns(3, {
    belay: () => callTime(rig, source, turns),
    floor: async () => (await timed(bareCalls)) / CALLS,
  });
  return [
    {
      measure: "Sandboxed `true` plus its checkpoint, 1,000 files",
      belay: ms(belay),
      beside: `a bare spawn plus \`git status\` ${ms(floor)}`,
      result: times(belay / floor),
      target: "≤ 3 ×",
      met: belay <= 3 * floor,
    },
  ];
}

export async function edit(rig: Rig): Promise<Figure[]> {
  const path = "package-0/module-0/file-0.js";
  const turns = Array.from({ length: CALLS }, (_, index) => ({
    calls: [{ tool: "edit_file", args: { path, old: `"0.${index}"`, new: `"0.${index + 1}"` } }],
  }));
  const [few, many] = [await repositoryOf(rig, 1000), await repositoryOf(rig, 50_000)];
  const { small, large } = await inTurns(1, {
    small: () => callTime(rig, few, turns),
    large: () => callTime(rig, many, turns),
  });
  return [
    {
      measure: "One `edit_file` with its checkpoint, 50,000 files against 1,000",
      belay: ms(large),
      beside: `${ms(small)} at 1,000`,
      result: times(large / small),
      target: "≤ 2 ×",
      met: large <= 2 * small,
    },
  ];
}
