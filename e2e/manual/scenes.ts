/**
 * What each page takes as given. A scene gets the stage, and returns a stand-in for each of the page's placeholders.
 * Its `fails` lists the commands that do not exit with 0, and its `after` is a script that shows what the page's commands did.
 */
import { DELIVERING } from "./scenes/delivering";
import { EQUIPPING } from "./scenes/equipping";
import { LEARNING } from "./scenes/learning";
import { OPERATING } from "./scenes/operating";
import { REVIEWING } from "./scenes/reviewing";
import { STARTING } from "./scenes/starting";

export const SCENES = { ...STARTING, ...REVIEWING, ...DELIVERING, ...LEARNING, ...EQUIPPING, ...OPERATING };

/** Commands that these tests leave out, and why. */
export const NOT_RUN = [
  [
    /^(BELAY_TEST_\w+=\S+ )*(npm (test|run)|npx (vitest|playwright))\b|^export BELAY_TEST_/,
    "It is one of Belay's own suites or scripts.",
  ],
  [
    /^npm (install|pack|version)\b|^git (add --all|commit)$/,
    "It installs Belay from a registry, or changes this checkout.",
  ],
  [/^belay agents install/, "It needs a registry. npm run test:agents installs the agents."],
  [/^docker /, "It needs a container engine."],
];
