import { isAbsolute } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { BelayError } from "@/server/base/errors";
import { outsideAgentName } from "@/server/contract/agent";
import type { Contract } from "@/server/contract/contract";
import type { ParameterValues } from "@/server/contract/parameters";
import { savedPolicy } from "@/server/gateway/live-policy";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { pathHold } from "@/server/policy/rule";
import type { Fork } from "@/server/run/fork";
import type { ChangeRequest } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import type { Red } from "@/server/run/test-first";
import { pathsOf, type Change, type ModelFacts } from "@/server/run/values";
import { teach } from "@/server/secrets/known";
import { Redactor } from "@/server/secrets/redaction/redactor";
import { filesWithNewSecrets } from "@/server/secrets/shown-patch";
import { spellingsOf, withheldWithin } from "@/server/workspace/capture/withheld";
import { hiddenRefusal, readHiddenSource } from "@/server/workspace/hidden-source";
import { fromRaw } from "@/server/workspace/paths";
import type { Roots } from "@/server/workspace/roots";
import type { SnapshotStore } from "@/server/workspace/store";
import { hiddenSourcesOf, storeHidden, type HiddenSource } from "./hidden";
import { withSnapshots } from "./snapshots";
import type { Inheritance } from "./start";
import { locate, type StartingFiles } from "./starting-files";

interface Terms {
  /** As of the event that the fork starts from. */
  run: RunState;
  parentDirectory: string | undefined;
  /** The fork's. */
  directory: string | undefined;
  model: string | undefined;
  /** The parent's own secrets that the fork does not get. */
  keptSecrets: Map<string, string>;
  review: ChangeRequest | undefined;
}

/** What a fork takes from its parent, in place of what a new run reads from the disk. */
export class Parent implements Inheritance {
  constructor(
    private readonly settings: Settings,
    private readonly journal: Journal,
    private readonly terms: Terms,
  ) {}

  /** The parent's model may not be its contract's, and stays unless the fork names another. */
  modelId({ agent }: Contract): string | undefined {
    const { run, model } = this.terms;
    const before = run.contract.agent;
    const isSame = agent.model === before.model && outsideAgentName(agent) === outsideAgentName(before);
    return model ?? (isSame ? run.model?.id : agent.model);
  }

  get namedModel(): string | undefined {
    return this.terms.model;
  }

  get parameters(): ParameterValues | undefined {
    return this.terms.run.parameters;
  }

  get uploaded(): boolean {
    return this.terms.run.base.uploaded === true;
  }

  script(id: string): ModelFacts | undefined {
    const { run, directory, parentDirectory } = this.terms;
    const isSameFile = directory === parentDirectory || id.startsWith("replay//");
    const models = [run, ...(run.contest?.entrants ?? [])].flatMap(({ model, fallback }) => [
      model ?? undefined,
      fallback,
    ]);
    return [...models, run.judge].find((facts) => isSameFile && facts?.scripted && facts.id === id);
  }

  async files(contract: Contract, roots: Roots): Promise<StartingFiles> {
    const { settings, journal } = this;
    const { run, directory, parentDirectory } = this.terms;
    const source = this.#requireSameSource(contract);
    if (source !== undefined && !this.uploaded) await roots.requireSource(source);

    const before = hiddenSourcesOf(run.contract, parentDirectory);
    const now = hiddenSourcesOf(contract, directory);
    const of = (sources: HiddenSource[], name: string): HiddenSource[] => sources.filter(({ check }) => check === name);
    const isKept = ({ check }: { check: string }): boolean => isDeepStrictEqual(of(before, check), of(now, check));
    const changed = now.filter((each) => !isKept(each));
    if (this.uploaded && changed[0]) {
      throw hiddenRefusal(changed[0].source, `was not uploaded with ${run.runId}. Put it back, or start a new run.`);
    }
    const read = await storeHidden(changed, (path) => readHiddenSource(path, settings.home), journal.blobs);

    const changes = await withSnapshots(settings, journal, run, async (store) => {
      await this.#refuseVisible(store, changed);
      const found = await store.changes(run.base.tree, run.tree);
      await this.#refuseKeptSecrets(store, found);
      return found;
    });
    const fork = await this.#forkOf(contract, changes);
    const hidden = [...run.hidden.filter(isKept), ...read];
    return { base: run.base, hidden, fork, steps: run.plan?.steps, reds: this.#redsFor(contract) };
  }

  /** A check that was red under another set-up or definition proves nothing about this one. */
  #redsFor(contract: Contract): Red[] {
    const { run } = this.terms;
    const termsOf = ({ workspace, acceptance }: Contract, check: string): unknown =>
      JSON.parse(JSON.stringify([workspace, acceptance.checks.find(({ name }) => name === check)]));
    return run.reds.filter(({ check }) => isDeepStrictEqual(termsOf(run.contract, check), termsOf(contract, check)));
  }

  async #forkOf(contract: Contract, changes: Change[]): Promise<Fork> {
    const { run, review } = this.terms;
    const { runId, tree, checkpoints } = run;
    const policy = await savedPolicy(this.journal, run);
    const last = run.verifications.at(-1) ?? run.fork?.evidence;
    return {
      of: runId,
      seq: run.head.seq,
      ancestors: [runId, ...(run.fork?.ancestors ?? [])],
      checkpoints: (checkpoints.at(-1) ?? run.base).tree === tree ? checkpoints : [...checkpoints, { tree, packs: [] }],
      memories: run.memories,
      messages: run.messages.map(({ by, text, at }) => ({ by, text, at })),
      evidence: last && { ...last, checks: last.checks.map((check) => ({ ...check, artifacts: undefined })) },
      // No approval carries over, so every held path that differs from the base needs one.
      unapproved: [...new Set(pathsOf(changes))].filter((path) => pathHold({ contract, policy }, path) !== "none"),
      deleted: changes.filter(({ change }) => change === "deleted").length,
      untrustedTools: run.untrustedTools,
      reachedHosts: run.reachedHosts,
      requests: review ? [...(run.fork?.requests ?? []), review] : run.fork?.requests,
    };
  }

  #requireSameSource({ workspace }: Contract): string | undefined {
    const { run, directory, parentDirectory } = this.terms;
    const before = { source: locate(run.contract.workspace.source, parentDirectory), ref: run.contract.workspace.ref };
    const now = { source: locate(workspace.source, directory), ref: workspace.ref };
    const key = (["source", "ref"] as const).find((each) => before[each] !== now[each]);
    if (!key) return now.source;
    const [was, is] = [before[key], now[key]].map((value) => (value === undefined ? "none" : JSON.stringify(value)));
    throw new BelayError(
      "bad_input",
      `A fork keeps its parent's base, but workspace.${key} was ${was} and is now ${is}. Put it back, or start a new run.`,
    );
  }

  /** The base was stored before these files were called hidden, so it cannot leave them out. */
  async #refuseVisible(store: SnapshotStore, sources: HiddenSource[]): Promise<void> {
    const { source, tree } = this.terms.run.base;
    if (source === null || !isAbsolute(source) || sources.length === 0) return;
    const spellings = (await Promise.all(sources.map((each) => spellingsOf(each.source)))).flat();
    const inside = withheldWithin(source, spellings).map(fromRaw);
    const paths = await store.listPaths(tree);
    const seen = inside.find((hidden) => paths.some((path) => path === hidden || path.startsWith(`${hidden}/`)));
    if (seen === undefined) return;
    throw new BelayError(
      "bad_input",
      `The hidden source ${JSON.stringify(seen)} is in the base of ${this.terms.run.runId}, where the agent can read it. Move it out of the workspace, or start a new run.`,
    );
  }

  /** The fork could not redact a secret that it does not know. */
  async #refuseKeptSecrets(store: SnapshotStore, changes: Change[]): Promise<void> {
    const { run, keptSecrets } = this.terms;
    if (keptSecrets.size === 0) return;
    const redactor = new Redactor();
    teach(redactor, keptSecrets);
    const [found] = await filesWithNewSecrets(store, { tree: run.tree, changes }, redactor);
    if (!found) return;
    throw new BelayError(
      "forbidden",
      `${found.path} holds the operator's secret ${found.secret}. Fork from an earlier checkpoint, or on the operator's own command line.`,
    );
  }
}
