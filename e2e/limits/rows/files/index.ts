import { CONTRACT_ROWS } from "./contract";
import { HARNESS_VERSIONS_ROWS } from "./harness-versions";
import { KNOWLEDGE_ROWS } from "./knowledge";
import { PARAMETERS_ROWS } from "./parameters";
import { POLICY_ROWS } from "./policy";
import { SUBAGENTS_ROWS } from "./subagents";
import { WORKFLOWS_ROWS } from "./workflows";

// What people write: contracts, workflows, policies, skills, documents and harnesses.
export const FILES = [
  CONTRACT_ROWS,
  PARAMETERS_ROWS,
  WORKFLOWS_ROWS,
  POLICY_ROWS,
  KNOWLEDGE_ROWS,
  SUBAGENTS_ROWS,
  HARNESS_VERSIONS_ROWS,
].flat();
