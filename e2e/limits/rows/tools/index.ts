import { BROWSER_ROWS } from "./browser";
import { EFFECTS_ROWS } from "./effects";
import { INIT_ROWS } from "./init";
import { MCP_ROWS } from "./mcp";
import { NETWORK_ROWS } from "./network";
import { SANDBOX_ROWS } from "./sandbox";
import { TOOLS_ROWS } from "./tools";
import { WORKSPACE_ROWS } from "./workspace";

// Tools, and the workspace and the sandbox that they work in.
export const TOOLS = [
  TOOLS_ROWS,
  EFFECTS_ROWS,
  MCP_ROWS,
  NETWORK_ROWS,
  BROWSER_ROWS,
  WORKSPACE_ROWS,
  INIT_ROWS,
  SANDBOX_ROWS,
].flat();
