import { BelayError } from "@/server/base/errors";
import { acting as auditing } from "@/server/database/audit";
import { COMPONENTS, type Component } from "@/server/harness/components";
import { resolveHarness } from "@/server/journal/harness";
import { checkEval, startEval, type EvalRequest, type WantedVariant } from "../evals/start";
import type { Acting } from "../evals/terms";
import { versionSummary } from "../harness/history";
import { saveHarness, type Editing, type Saved } from "../harness/save";

export interface AblationRequest extends Omit<EvalRequest, "variants" | "prove">, Omit<WantedVariant, "label"> {
  /** By default, all that the version has. */
  components?: Component[] | undefined;
}

/** One eval: the version as it is, and then without each component. The ablation has that eval's id. */
export async function startAblation(acting: Acting, request: AblationRequest): Promise<string> {
  const { settings, journal, organisationId, projectId, author } = acting;
  const { harness, model, agent, components: wanted, ...terms } = request;
  const { database } = journal;
  const project = { database, projectId };
  const version = await resolveHarness(project, harness);
  const components = chosen(version, (await versionSummary(project, version)).components, wanted);

  const variants: WantedVariant[] = [{ label: `version ${version}`, harness: version, model, agent }];
  // Before any draft is saved.
  await checkEval(acting, { ...terms, variants });
  for (const component of components) {
    // Each draft has an entry of its own in the audit log, which leaves the request's for the eval.
    const saving = database.action ? auditing(database, { ...database.action, name: "harness.save" }) : database;
    const draft = await draftWithout({ settings, database: saving, projectId }, version, component, author.name);
    variants.push({ label: `without ${component}`, harness: draft.version, model, agent });
  }
  return startEval(acting, { ...terms, variants }, async (tx, id) => {
    await tx.ablation.create({
      data: { id, organisationId, projectId, version, components: JSON.stringify(components) },
    });
  });
}

/** The same draft each time, so the one that a person takes is the one that was measured. */
export function draftWithout(editing: Editing, parent: number, component: Component, by: string): Promise<Saved> {
  const message = `Version ${parent} without its ${COMPONENTS[component].title.toLowerCase()}`;
  return saveHarness(editing, { parent, edits: [], without: [component], message, by, draft: true });
}

function chosen(version: number, present: Component[], wanted: Component[] | undefined): Component[] {
  if (present.length === 0) {
    const fix = 'Save one with "belay harnesses import", or name another version.';
    throw new BelayError("bad_input", `Harness version ${version} has no component to switch off. ${fix}`);
  }
  const absent = wanted?.find((component) => !present.includes(component));
  if (absent) {
    throw new BelayError("bad_input", `Harness version ${version} has no ${absent}. It has ${present.join(", ")}.`);
  }
  return present.filter((component) => wanted?.includes(component) ?? true);
}
