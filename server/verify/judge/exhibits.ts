import { boundText } from "@/server/base/bounded-text";
import type { MaySee } from "@/server/knowledge/repository";
import { mayHaveHappened, type Effect } from "@/server/run/effects";
import type { CheckResult } from "@/server/run/evidence";
import type { Verification } from "@/server/run/state";
import type { Change } from "@/server/run/values";
import { GitError, streamGit } from "@/server/workspace/git/command";
import { checkedId } from "@/server/workspace/git/objects";
import { leafAt, MODE } from "@/server/workspace/git/tree";
import { describeSize } from "@/server/workspace/limits";
import { fromRaw, isWithin, treePath } from "@/server/workspace/paths";
import type { SnapshotStore } from "@/server/workspace/store";

/** The most that is read of one file, or of one file's diff. */
const MAX_EXHIBIT_BYTES = 2 * 1024 * 1024;
const MAX_SEARCH_BYTES = 200_000;
const MATCH_BYTES = 400;
// oxlint-disable-next-line no-control-regex
const MATCH = /^\w+:([^\0]*)\0(\d+)\0([^\n]*)/gm;

/** `maySee` keeps files out of reads, listings and searches. */
type Seen = Pick<Verification, "tree" | "checks"> & { maySee?: MaySee };

/** What was asked for does not exist, or cannot be shown. The message is for the judge. */
export class NoExhibit extends Error {}

/** Everything that a judge can see: two trees, the checks' results and the effects. It holds nothing of the agent's account. */
export class Exhibits {
  readonly changes: Change[];
  readonly checks: CheckResult[];
  /** Those that took place, or may have. */
  readonly effects: Effect[];
  readonly #store: SnapshotStore;
  readonly #tree: string;
  readonly #maySee: MaySee;

  private constructor(store: SnapshotStore, { tree, checks, maySee }: Seen, changes: Change[], effects: Effect[]) {
    this.#store = store;
    this.#tree = checkedId(tree);
    this.#maySee = maySee ?? (() => true);
    this.changes = changes;
    this.effects = effects.filter(mayHaveHappened);
    // The judge's reasons go back to the agent, so it must know no more of a hidden check than the agent may.
    this.checks = checks.map((check) => {
      const { name, stage, hidden, status } = check;
      return hidden ? { name, stage, hidden, run: "", status: status === "passed" ? status : "no_evidence" } : check;
    });
  }

  static async of(store: SnapshotStore, verification: Seen, effects: Effect[] = []): Promise<Exhibits> {
    return new Exhibits(store, verification, await store.changes(store.base.tree, verification.tree), effects);
  }

  /** A symlink's text is its target. It is never followed. */
  async file(path: string): Promise<string> {
    const leaf = leafAt(await this.#store.readTree(this.#tree), treePath(path));
    if (!leaf || leaf.mode === MODE.submodule) throw new NoExhibit(`The result has no file ${JSON.stringify(path)}.`);
    if (!this.#maySee(normalPath(path), "file")) throw new NoExhibit(`Policy holds back ${JSON.stringify(path)}.`);
    const text = await this.#git(["cat-file", "blob", leaf.id], MAX_EXHIBIT_BYTES);
    if (text.includes("\0")) throw new NoExhibit(`${JSON.stringify(path)} is a binary file.`);
    return text;
  }

  wholeDiff(limitBytes: number): Promise<string> {
    return this.#diff([], limitBytes);
  }

  async diffOf(path: string): Promise<string> {
    const wanted = normalPath(path);
    const change = this.changes.find((each) => each.path === wanted || each.from === wanted);
    if (!change) throw new NoExhibit(`The work did not change a file ${JSON.stringify(path)}.`);
    return this.#diff(change.from === undefined ? [change.path] : [change.from, change.path], MAX_EXHIBIT_BYTES);
  }

  /** What a check found and printed. */
  checkOutput(name: string): string {
    const check = this.checks.find((each) => each.name === name);
    if (!check) throw new NoExhibit(`No check named ${JSON.stringify(name)} ran.`);
    if (check.hidden) throw new NoExhibit(`${JSON.stringify(name)} is a hidden check, whose output is not shown.`);
    const { reason, findings = [], risks = [], cases = [], outcome } = check;
    const tests = cases.map((test) => `${test.status}: ${test.name}`);
    return [reason, ...findings, ...risks, ...tests, outcome?.output].filter(Boolean).join("\n");
  }

  /** What was sent. The service's answer is left out: it is no part of the work. */
  effect(id: string): string {
    const effect = this.effects.find((each) => each.id === id);
    if (!effect) throw new NoExhibit(`The work had no effect with the id ${JSON.stringify(id)}.`);
    return `${effect.tool} ${JSON.stringify(effect.args)} (${effect.state})`;
  }

  async listing(folder: string): Promise<string> {
    const parent = normalPath(folder);
    const paths = (await this.#store.listPaths(this.#tree)).filter((path) => path !== parent && isWithin(path, parent));
    if (paths.length === 0 && parent !== "") throw new NoExhibit(`The result has no folder ${JSON.stringify(folder)}.`);
    if (!this.#maySee(parent, "folder")) return "";
    const lead = parent === "" ? "" : `${parent}/`;
    const names = new Set(paths.map((path) => path.slice(lead.length).replace(/\/.*/s, "/")));
    return [...names]
      .filter((name) => name.endsWith("/") || this.#maySee(lead + name, "file"))
      .sort()
      .join("\n");
  }

  /** Plain text, since a regular expression could take any amount of time. */
  async matches(text: string, path: string): Promise<string> {
    const within = normalPath(path);
    if (within.split("/").includes("..")) throw new NoExhibit("A path cannot hold `..`.");
    const args = ["grep", "-FIinz", "-e", text, this.#tree, "--", ...(within ? [within] : [])];
    const found = await this.#git(args, MAX_SEARCH_BYTES).catch((error: unknown) => {
      // git says that nothing matched by failing in silence.
      if (error instanceof GitError && error.reason === "") return "";
      throw error;
    });
    const lines = Array.from(found.matchAll(MATCH))
      .filter(([, file]) => this.#maySee(file!, "file"))
      .map(([, ...fields]) => boundText(fields.join(":"), MATCH_BYTES).replaceAll("\n", " "));
    const cutOffNote = found.slice(found.lastIndexOf("\n") + 1);
    return [...lines, cutOffNote].join("\n");
  }

  #diff(paths: string[], limitBytes: number): Promise<string> {
    const trees = [checkedId(this.#store.base.tree), this.#tree];
    return this.#git(["diff-tree", "-r", "-M", "-p", ...trees, "--", ...paths], limitBytes);
  }

  async #git(args: string[], limitBytes: number): Promise<string> {
    const { context } = this.#store.objects;
    const config = [...(context.config ?? []), "core.quotePath=false"];
    const env = { ...context.env, GIT_LITERAL_PATHSPECS: "1" };
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of streamGit({ ...context, config, env }, args)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limitBytes) break;
    }
    const text = Buffer.concat(chunks).subarray(0, limitBytes).toString();
    return size > limitBytes ? `${text}\n[Cut off after ${describeSize(limitBytes)}. There is more.]` : text;
  }
}

function normalPath(path: string): string {
  return fromRaw(treePath(path));
}
