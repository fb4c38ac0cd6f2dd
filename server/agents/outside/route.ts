import type { IncomingMessage, ServerResponse } from "node:http";

/** Serves every path of the door that starts with its name. */
export type Route = (request: IncomingMessage, response: ServerResponse) => Promise<void>;
