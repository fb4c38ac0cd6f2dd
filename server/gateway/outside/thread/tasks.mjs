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
parentPort?.postMessage("ready", []);
