import { offeredTo } from "@/server/gateway/registry";
import type { ToolDescription } from "@/server/models/model";
import { answerOf, askedCall } from "./answer";
import type { Desk } from "./desk";
import type { Counter } from "./mcp";
import type { Route } from "./route";

/** An agent in the sandbox has its own tools for files and commands, and ending its turn is its `finish`. */
const ITS_OWN = new Set([
  "read_file",
  "write_file",
  "edit_file",
  "list_directory",
  "search_files",
  "run_command",
  "background_job",
  "finish",
]);

const MAX_OPEN_CALLS = 32;

const INSTRUCTIONS =
  "Belay holds the contract that you work on. Only these tools reach people and outside services. Some calls wait for a person.";

/** Belay's tools, for the agent at a desk. */
export function toolsRoute(desk: Desk): Route {
  const { settings, journal } = desk.supplies;
  const isItsOwn = (name: string): boolean => ITS_OWN.has(name) && !desk.run.tools.some((tool) => tool.name === name);
  const offered = (): ToolDescription[] => offeredTo(desk.run, settings).filter(({ name }) => !isItsOwn(name));
  let open = 0;
  const counter: Counter = {
    instructions: INSTRUCTIONS,
    blobs: journal.blobs,
    tools: async () => offered(),
    async call(name, args) {
      const asked = askedCall(name, args);
      if (isItsOwn(asked.name)) {
        return {
          isError: true,
          text: `Belay does not offer "${asked.name}" to an agent in its sandbox. Use your own.`,
        };
      }
      if (open >= MAX_OPEN_CALLS) {
        return {
          isError: true,
          text: `The call was not made: ${MAX_OPEN_CALLS} are under way already. Wait for them.`,
        };
      }
      open += 1;
      return answerOf(await desk.call(asked).finally(() => (open -= 1)));
    },
  };
  return async (request, response) => (await import("./mcp")).serveMcp(counter, request, response);
}
