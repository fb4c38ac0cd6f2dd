import { pathMatcher } from "@/server/policy/paths";
import type { RunState } from "@/server/run/state";
import { pathsOf } from "@/server/run/values";
import { standingVerification } from "@/server/run/verdict";
import type { HandedArtifact, RunResult } from "@/server/workflow/events";
import type { Post } from "@/server/workflow/terms";
import { writeTree } from "@/server/workspace/git/objects";
import { applyEdits, leafAt } from "@/server/workspace/git/tree";
import { treePath } from "@/server/workspace/paths";
import type { Parenting } from "../children";
import { saveTree, storeWith } from "./trees";

const MAX_ARTIFACTS = 200;
const MAX_ARTIFACT_MIB = 32;

/** Parts a run's files into the tree that goes on, and the artifacts that later stages only read. */
export async function handOn(
  parenting: Parenting,
  { stage, input, task, item }: Post,
  child: RunState,
  endedWell: boolean,
): Promise<Pick<RunResult, "handsOn" | "artifacts" | "fault">> {
  const place = item === undefined ? "" : `/${task + 1}`;
  const ofChecks = checkArtifacts(child, `${stage.name}.checks${place}`);
  const unchanged = { handsOn: { tree: input.tree, packs: input.packs }, artifacts: ofChecks };
  if (!endedWell || child.attested || child.tree === input.tree) return unchanged;

  const store = await storeWith(parenting, [input, ...child.checkpoints]);
  const isArtifact = stage.artifacts.length > 0 ? pathMatcher(stage.artifacts) : () => false;
  const paths = pathsOf(child.finished?.changes ?? []).filter(isArtifact);
  const tooMuch = `A stage hands on at most ${MAX_ARTIFACTS} artifacts of ${MAX_ARTIFACT_MIB} MiB together. Narrow "artifacts".`;
  if (paths.length > MAX_ARTIFACTS) return { ...unchanged, fault: tooMuch };
  if (paths.length === 0) return { ...unchanged, handsOn: await saveTree(store, child.tree) };

  const artifacts: HandedArtifact[] = [];
  let total = 0;
  for (const path of paths) {
    const bytes = await store.readFile(child.tree, path);
    if (!bytes) continue;
    if ((total += bytes.length) > MAX_ARTIFACT_MIB * 2 ** 20) return { ...unchanged, fault: tooMuch };
    artifacts.push({ path: `${stage.name}${place}/${path}`, blob: await store.blobs.put(bytes), bytes: bytes.length });
  }
  const got = await store.readTree(input.tree);
  const putBack = new Map(paths.map(treePath).map((path) => [path, leafAt(got, path)]));
  const { id } = applyEdits(await store.readTree(child.tree), putBack, (content) => writeTree(store.objects, content));
  return { handsOn: await saveTree(store, id), artifacts: [...artifacts, ...ofChecks] };
}

/** What its checks left, but for the hidden ones. Each check has a numbered folder, since its name may be any text. */
function checkArtifacts(child: RunState, folder: string): HandedArtifact[] {
  const all = (standingVerification(child)?.checks ?? []).flatMap(({ hidden, artifacts = [] }, index) =>
    (hidden ? [] : artifacts).map(({ name, digest, bytes }) => {
      const inside = name.split("/").filter((part) => !["", ".", ".."].includes(part));
      return { path: [folder, index + 1, ...inside].join("/"), blob: digest, bytes };
    }),
  );
  return all.slice(0, MAX_ARTIFACTS);
}
