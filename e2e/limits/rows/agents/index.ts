import { ACP_ROWS } from "./acp";
import { AGENTS_ROWS } from "./agents";
import { MEMORY_ROWS } from "./memory";
import { MODELS_ROWS } from "./models";
import { PLANS_ROWS } from "./plans";
import { PROXY_ROWS } from "./proxy";
import { RECOVERY_ROWS } from "./recovery";
import { REMOTE_ROWS } from "./remote";
import { RUNS_ROWS } from "./runs";

// Models, agents and what they remember.
export const AGENTS = [
  MODELS_ROWS,
  RUNS_ROWS,
  RECOVERY_ROWS,
  MEMORY_ROWS,
  AGENTS_ROWS,
  ACP_ROWS,
  PLANS_ROWS,
  REMOTE_ROWS,
  PROXY_ROWS,
].flat();
