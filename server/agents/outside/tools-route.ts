import type { IncomingMessage, ServerResponse } from "node:http";
import { offeredTo } from "@/server/gateway/registry";
import type { ToolDescription } from "@/server/models/model";
import { answerOf, askedCall } from "./answer";
import type { Desk } from "./desk";
import type { Counter } from "./mcp";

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

const INSTRUCTIONS =
  "Belay holds the contract that you work on. Only these tools reach people and outside services. Some calls wait for a person.";

/** Belay's tools, for the agent at a desk. */
export function toolsRoute(desk: Desk): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  const { settings, journal } = desk.supplies;
  const offered = (): ToolDescription[] => offeredTo(desk.run, settings).filter(({ name }) => !ITS_OWN.has(name));
  const counter: Counter = {
    instructions: INSTRUCTIONS,
    blobs: journal.blobs,
    tools: async () => offered(),
    async call(name, args) {
      const asked = askedCall(name, args);
      if (!ITS_OWN.has(asked.name)) return answerOf(await desk.call(asked));
      return {
        isError: true,
        text: `Belay does not offer "${asked.name}" to an agent in its sandbox. Use your own.`,
      };
    },
  };
  return async (request, response) => (await import("./mcp")).serveMcp(counter, request, response);
}
