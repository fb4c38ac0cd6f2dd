import { AGENTS } from "./agents";
import { FILES } from "./files";
import { LEARNING } from "./learning";
import { OPERATIONS } from "./operations";
import { REPOSITORY } from "./repository";
import { SERVER } from "./server";
import { TOOLS } from "./tools";
import { VERIFICATION } from "./verification";

export const ROWS = [
  ...FILES,
  ...SERVER,
  ...AGENTS,
  ...TOOLS,
  ...VERIFICATION,
  ...LEARNING,
  ...REPOSITORY,
  ...OPERATIONS,
];
