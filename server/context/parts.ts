import type { Part } from "./part";
import { ANSWERS } from "./parts/answers";
import { ATTEMPT, PROGRESS } from "./parts/attempts";
import { CHANGED_FILES } from "./parts/changed-files";
import { CHILD } from "./parts/child";
import { CONTRACT } from "./parts/contract";
import { EFFECTS } from "./parts/effects";
import { FAILED_CALL } from "./parts/failed-call";
import { FAILURE } from "./parts/failure";
import { FORK } from "./parts/fork";
import { LONG_TERM_MEMORY, SUBAGENT_INSTRUCTIONS } from "./parts/harness";
import { MEMORY } from "./parts/memory";
import { NOTES } from "./parts/notes";
import { PARAMETERS } from "./parts/parameters";
import { JOBS, ORDER_OF_WORK, PLAN } from "./parts/plan";
import { POLICY, UNAVAILABLE_TOOLS } from "./parts/policy";
import { DOCUMENTS, INSTRUCTIONS, MAP, SKILLS, USED_SKILLS } from "./parts/project";
import { REVIEW } from "./parts/review";
import { STAGE } from "./parts/stage";

/**
 * The brief, in order. To add to it, write a `Part` in parts/ and list it here.
 *
 * A part says all that is true of the state that it is given, and need not care when it is asked. The compiler asks
 * at the first request of an attempt and again at each compaction, and repeats those very words in between, so that
 * providers can cache the prefix. What changes in between (a plan, a note, a skill's body) must therefore reach the
 * model in the result of the call that changed it. The next compaction, which may leave that call out, restates it.
 */
export const PARTS: Part[] = [
  // What holds for the whole run.
  CONTRACT,
  PARAMETERS,
  STAGE,
  CHILD,
  SUBAGENT_INSTRUCTIONS,
  POLICY,
  UNAVAILABLE_TOOLS,
  FORK,
  REVIEW,
  // What the project tells.
  INSTRUCTIONS,
  MAP,
  DOCUMENTS,
  SKILLS,
  USED_SKILLS,
  LONG_TERM_MEMORY,
  // What the run has come to.
  MEMORY,
  ORDER_OF_WORK,
  PLAN,
  JOBS,
  NOTES,
  ANSWERS,
  EFFECTS,
  CHANGED_FILES,
  PROGRESS,
  FAILURE,
  FAILED_CALL,
  ATTEMPT,
];
