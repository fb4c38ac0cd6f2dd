import { boundText } from "@/server/base/bounded-text";
import { mayHaveHappened } from "@/server/run/effects";
import { section, type Part } from "../part";

const EFFECT_BYTES = 1000;

export const EFFECTS: Part = {
  name: "effects",
  title: "Effects sent",
  cut: "start",
  isDurable: true,
  text: ({ effects }) =>
    section(
      "Effects so far, which must not be sent again",
      effects
        .filter(mayHaveHappened)
        .map(({ tool, args, state }) => `${tool} ${boundText(JSON.stringify(args), EFFECT_BYTES)}: ${state}`),
    ),
};
