import { boundText } from "@/server/base/bounded-text";
import { onShelf, turnFile } from "@/server/base/shelf";
import { oneLine } from "@/server/base/visible";
import { gistOf } from "@/server/run/calls";
import { droppedCount } from "@/server/run/turns";
import type { Part } from "../part";
import { asData, enclosed } from "../untrusted";

const OUTPUT_BYTES = 8000;
const GIST_CHARACTERS = 300;

/** It is told only once its turn is left out, and until the same call goes well. */
export const FAILED_CALL: Part = {
  name: "failed_call",
  title: "Latest failed call",
  cut: "middle",
  isDurable: true,
  text({ turns, context: { failed } }) {
    if (!failed || failed.turn > (turns[droppedCount(turns) - 1]?.number ?? 0)) return "";
    const { tool, output, shown, untrusted } = failed.result;
    const call = `${oneLine(tool, 80)} ${oneLine(gistOf(tool, failed.args), GIST_CHARACTERS)}`;
    const said = boundText(shown ?? output, OUTPUT_BYTES);
    const quoted = untrusted === undefined ? enclosed("output", said) : asData(said, untrusted);
    return `# Your latest failed call\n\nOn turn ${failed.turn} (${onShelf(turnFile(failed.turn))}): ${call}\n${quoted}`;
  },
};
