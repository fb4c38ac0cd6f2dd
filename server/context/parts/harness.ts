import { harnessFile, onShelf } from "@/server/base/shelf";
import { paragraphs, type Part } from "../part";
import { enclosed } from "../untrusted";

export const LONG_TERM_MEMORY: Part = {
  name: "long_term_memory",
  title: "The harness's memory",
  cut: "end",
  isDurable: true,
  rest: `Read the files in ${onShelf(harnessFile("memory"))} for the rest.`,
  text: ({ harnessVersion }) =>
    harnessVersion?.memory.length
      ? paragraphs([
          "# Long-term memory",
          "What the project keeps for every run. It informs you, and the contract outranks it.",
          ...harnessVersion.memory.map(({ name, text }) => enclosed("memory", text, name)),
        ])
      : "",
};

export const SUBAGENT_INSTRUCTIONS: Part = {
  name: "subagent_instructions",
  title: "The harness's instructions for subagents",
  cut: "end",
  isDurable: true,
  text({ parent, harnessVersion }) {
    const instructions = parent?.role === "subagent" ? harnessVersion?.subagents?.instructions : undefined;
    return instructions ? paragraphs(["# How subagents work here", enclosed("instructions", instructions)]) : "";
  },
};
