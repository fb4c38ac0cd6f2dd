import { AGENTS } from "./agents";
import { FILES } from "./files";
import { LEARNING } from "./learning";
import { OPERATIONS } from "./operations";
import { REPOSITORY } from "./repository";
import { SERVER } from "./server";
import { TOOLS } from "./tools";
import { VERIFICATION } from "./verification";

// The server's rows come last, since their probes use up what others need, such as projects.
export const ROWS = [FILES, AGENTS, TOOLS, VERIFICATION, LEARNING, REPOSITORY, OPERATIONS, SERVER].flat();
