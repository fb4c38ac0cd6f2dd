import { parentPort } from "node:worker_threads";
import { celEnvironment, evaluateCondition } from "../../../contract/kinds/cel.mjs";
import { faultsBySchema } from "./schema.mjs";

const environment = celEnvironment("tool");

parentPort?.on("message", ({ task, input }) => {
  const answer =
    task === "schema"
      ? faultsBySchema(input.args, input.schemaText)
      : evaluateCondition(environment, input.condition, input.variables);
  parentPort?.postMessage(answer, []);
});
// The first compilation is by far the slowest, and must not count against a task's time.
faultsBySchema({}, '{"properties":{"a":{"type":"string"}}}');
parentPort?.postMessage("ready", []);
