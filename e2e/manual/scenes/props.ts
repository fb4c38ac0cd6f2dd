import { onTestFinished } from "vitest";
import { examplesOf } from "../examples";
import { MODEL } from "../stage";

export const NEWEST_RUN = "$(newest runs)";
export const WITH_A_MODEL = { "--agent claude-code": `--model ${MODEL}` };
/** Curl exits with 0 on a refusal unless it is told otherwise. */
export const STRICT_CURL = { "curl ": "curl --fail-with-body " };

export const yamlOf = (page, index = 0) => examplesOf(`docs/${page}.md`, "yaml")[index].text;
export const offers = (request, tool) => JSON.stringify(request.body.tools ?? []).includes(`"${tool}"`);
export const checkpoint = (runId, index) => `$(belay checkpoints ${runId} --json | jq '.[${index}].seq')`;

/** A command that works with the shell's settings, and not with those of the stage's server. */
export const alone = (command) => `BELAY_HOME=$BELAY_HOME-alone ${command}`;

/** For settings that the server needs at its start. */
export const withEnv = (env, scene) => Object.assign(scene, { env });

export async function closing(starting) {
  const server = await starting;
  onTestFinished(() => (server.stop ?? server.close)());
  return server;
}
