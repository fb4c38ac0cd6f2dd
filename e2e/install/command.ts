import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { git, ROOT } from "../support/site";
import { firstUse } from "./first-use";
import { accountOf, personIn } from "./person";

const WAYS = {
  tarball: { source: pack, isGlobal: false },
  "tarball-global": { source: pack, isGlobal: true, isByOrdinaryUser: true },
  git: { source: gitUrl, isGlobal: false },
  "git-global": { source: gitUrl, isGlobal: true },
};
const IS_ROOT = process.getuid() === 0;

/** Installs Belay outside the checkout in the named ways, or in all, and uses it. A failure keeps its folder. */
export async function main(names) {
  const unknown = names.find((name) => !Object.hasOwn(WAYS, name));
  if (unknown !== undefined) {
    console.error(`There is no way "${unknown}". Name some of: ${Object.keys(WAYS).join(", ")}.`);
    return 2;
  }
  if (!IS_ROOT) console.log("This is not root, so only this user is tried.");
  let failed = 0;
  for (const name of names.length > 0 ? names : Object.keys(WAYS)) {
    const folder = mkdtempSync(join(tmpdir(), "belay install "));
    try {
      await tryWay(folder, WAYS[name], (news) => console.log(`${name}: ${news}`));
      execFileSync("sh", ["-c", 'chmod -R u+rwx "$0"; rm -rf "$0"', folder]);
    } catch (error) {
      console.error(`${name}: failed in ${folder}\n${error.stack}`);
      failed += 1;
    }
  }
  return failed === 0 ? 0 : 1;
}

async function tryWay(folder, { source, isGlobal, isByOrdinaryUser }, report) {
  const first = personIn(folder, IS_ROOT ? "root" : "this user");
  const second = personIn(folder, IS_ROOT ? "nobody" : "this user again", IS_ROOT ? accountOf("nobody") : undefined);
  const installer = isByOrdinaryUser ? second : first;
  // It is open to others only for as long as they need it, so root also meets a folder that its sandboxes cannot enter.
  chmodSync(folder, 0o755);
  // This user's own settings and cache. They are out of another's reach.
  const env = installer === first || !IS_ROOT ? { HOME: homedir() } : {};
  const place = join(folder, "my tools");
  mkdirSync(place);
  if (!isGlobal) writeFileSync(join(place, "package.json"), "{}");
  installer.own(place);

  const where = isGlobal ? ["--global", "--prefix", place] : [];
  const from = await source(folder, (args) => first.run(args, { cwd: ROOT, env: { HOME: homedir() } }), report);
  await installer.run(["npm", "install", "--no-audit", "--prefer-offline", ...where, from], { cwd: place, env });
  const installed = join(place, isGlobal ? "lib" : ".", "node_modules", "belay");
  assert.equal(readdirSync(join(installed, "dist", "builds")).filter((name) => !name.startsWith(".")).length, 1);
  report(`${installer.name} installed ${execFileSync("du", ["-sm", place], { encoding: "utf8" }).split("\t")[0]} MB`);

  for (const { env } of [first, second])
    env.PATH = `${join(place, isGlobal ? "bin" : "node_modules/.bin")}:${env.PATH}`;
  if (!isGlobal) await first.run(["node", "--input-type=module", "-e", 'import "belay/client"'], { cwd: place });
  const mark = join(folder, "installed");
  writeFileSync(mark, "");
  chmodSync(folder, 0o700);
  await firstUse(first, installed);
  assert.equal(execFileSync("find", [place, "-newer", mark], { encoding: "utf8" }), "", "It wrote to its own folder.");
  report(`works for ${first.name}`);

  chmodSync(folder, 0o755);
  execFileSync("chmod", ["-R", "a+rX,a-w", place]);
  await firstUse(second, installed);
  report(`works for ${second.name}, read-only`);
}

async function pack(folder, run, report) {
  await run(["npm", "pack", "--pack-destination", folder]);
  const tarball = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".tgz")),
  );
  chmodSync(tarball, 0o644);
  report(`packed ${(statSync(tarball).size / 2 ** 20).toFixed(1)} MB`);
  return tarball;
}

/** Of what is committed. */
function gitUrl() {
  return `git+${pathToFileURL(resolve(ROOT))}#${git(ROOT, "rev-parse", "HEAD")}`;
}
