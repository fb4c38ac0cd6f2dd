import { CANARY_ROWS } from "./canary";
import { DIAGNOSIS_ROWS } from "./diagnosis";
import { EVALS_ROWS } from "./evals";
import { IMPROVING_ROWS } from "./improving";
import { LADDER_ROWS } from "./ladder";
import { METRICS_ROWS } from "./metrics";
import { PLAYBOOK_ROWS } from "./playbook";

// Evals, and what is learnt from runs.
export const LEARNING = [
  EVALS_ROWS,
  PLAYBOOK_ROWS,
  DIAGNOSIS_ROWS,
  LADDER_ROWS,
  CANARY_ROWS,
  IMPROVING_ROWS,
  METRICS_ROWS,
].flat();
