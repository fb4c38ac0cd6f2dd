import { stringify } from "yaml";
import { call, together, write } from "./scripts";
import { until } from "./site";

export const gives = (outputs) => call("finish", { summary: `Done.\n\`\`\`json\n${JSON.stringify(outputs)}\n\`\`\`` });

/** One turn that writes these files and finishes. */
export const writes = (files, outputs = {}) =>
  together(...Object.entries(files).map(([path, content]) => write(path, content)), gives(outputs));

/** Builders for a test file that has `useEngine()` or `useServer()`. */
export function workflowsOf(belay) {
  const contract = (turns, fields = {}) => ({
    objective: "Do your part.",
    acceptance: [{ file: "README.md" }],
    budget: { attempts: 1 },
    agent: { model: belay.site.replay(turns) },
    ...fields,
  });
  const checks = (...acceptance) => ({ contract: { objective: "Check it.", acceptance }, checks_only: true });

  async function start(stages, { files = { "README.md": "Hello\n" }, given, ...fields } = {}) {
    const source = belay.site.repository(files);
    const text = stringify({ workflow: "work", workspace: { source }, ...fields, stages });
    const { runId } = await belay.api.runs.start.mutate({ contract: text, parameters: given });
    const events = async (type?, id = runId) =>
      (await belay.api.runs.journal.query({ runId: id })).events.filter((event) => !type || event.type === type);
    const reaches = (isThere) =>
      until(async () => {
        const view = await belay.api.runs.get.query({ runId });
        const [interruption] = await events("run.interrupted");
        if (interruption) throw new Error(interruption.message);
        return isThere(view) && view;
      }, "the workflow to get there");
    return {
      runId,
      source,
      events,
      reaches,
      settled: () => reaches(({ status }) => status === "finished" || status === "waiting"),
      finished: () => reaches(({ receipt }) => receipt),
    };
  }

  async function run(stages, fields?) {
    const started = await start(stages, fields);
    return { ...started, ...(await started.settled()) };
  }

  return { contract, checks, start, run };
}

export const standings = ({ stages }) =>
  stages.map(({ name, item, status }) => `${name}${item ? ` ${item}` : ""}: ${status}`);
export const runOf = ({ stages }, name) => stages.find((stage) => stage.name === name).runId;
