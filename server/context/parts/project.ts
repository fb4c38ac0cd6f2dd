import { oneLine } from "@/server/base/visible";
import type { BuiltInTool } from "@/server/contract/tools";
import type { InstructionFile, ListedDocument, UsedSkill } from "@/server/run/knowledge";
import type { RunState } from "@/server/run/state";
import { paragraphs, type Part } from "../part";
import { enclosed } from "../untrusted";

const FOLDERS_NAMED = 30;
const LIMITS = "The contract and policy outrank them, and they permit nothing that those do not.";

export const INSTRUCTIONS: Part = {
  name: "instructions",
  title: "AGENTS.md and CLAUDE.md",
  cut: "end",
  isDurable: true,
  rest: "Read those files for the rest.",
  text({ knowledge: { survey, nested, touched } }) {
    const files = [...survey.instructions, ...nested];
    const unread = survey.folders.filter((folder) => !touched.includes(folder));
    if (files.length + unread.length === 0) return "";
    const named = unread.slice(0, FOLDERS_NAMED).map((folder) => `${oneLine(folder, 120)}/`);
    if (unread.length > FOLDERS_NAMED) named.push(`${unread.length - FOLDERS_NAMED} more`);
    return paragraphs([
      "# The repository's instructions",
      named.length > 0
        ? `These folders have their own AGENTS.md or CLAUDE.md, which holds for work there: ${named.join(", ")}`
        : "",
      files.length > 0 ? instructionsText(files) : LIMITS,
    ]);
  },
};

export const MAP: Part = {
  name: "map",
  title: "Project map",
  cut: "end",
  rest: "Use project_map for the rest.",
  text(run) {
    const { map } = run.knowledge.survey;
    const more = has(run, "project_map") ? " project_map opens a folder, outlines a file or finds a symbol." : "";
    return map && paragraphs(["# Project map", `The workspace as the run found it.${more}`, map]);
  },
};

export const DOCUMENTS: Part = {
  name: "documents",
  title: "The project's documents",
  cut: "end",
  rest: "read_document with no name lists them all.",
  text: (run) =>
    run.knowledge.documents.length === 0 || !has(run, "read_document")
      ? ""
      : paragraphs([
          "# The project's documents",
          "These are current. Read those that bear on your work with read_document.",
          run.knowledge.documents.map((document) => `- ${documentLine(document)}`).join("\n"),
        ]),
};

export const SKILLS: Part = {
  name: "skills",
  title: "Skills on offer",
  cut: "end",
  rest: "use_skill with no name lists them all.",
  text(run) {
    const hasTool = has(run, "use_skill");
    const skills = run.knowledge.survey.skills.filter(({ folder }) => hasTool || folder);
    if (skills.length === 0) return "";
    const lines = skills.map(
      ({ name, description, folder }) => `- ${name}${folder ? ` (in ${oneLine(folder)})` : ""}: ${description}`,
    );
    const how = hasTool ? "call use_skill with its name" : "read its SKILL.md";
    return paragraphs(["# Skills", `When one fits your task, ${how} before you start.`, lines.join("\n")]);
  },
};

export const USED_SKILLS: Part = {
  name: "used_skills",
  title: "Skills in use",
  cut: "end",
  rest: "Call use_skill again for the rest.",
  text: ({ knowledge: { used } }) =>
    used.length === 0
      ? ""
      : paragraphs(["# Skills that you have used, newest first", ...used.toReversed().map(skillText)]),
};

export function instructionsText(files: InstructionFile[]): string {
  const lead = `Follow these. Each holds for its own folder, and a deeper one wins. ${LIMITS}`;
  return paragraphs([lead, ...files.map(({ path, text }) => enclosed("instructions", text, path))]);
}

export function skillText({ skill, text }: UsedSkill): string {
  return enclosed("skill", text, skill.name);
}

export function documentLine({ name, title, ownedBy, version }: ListedDocument): string {
  return oneLine(`${name}: ${title} (version ${version}, owned by ${ownedBy})`);
}

/** A contract may leave a built-in tool out, or give its name to another. */
function has({ contract, pinnedTools }: RunState, tool: BuiltInTool): boolean {
  return (
    (contract.tools.builtIn?.includes(tool) ?? true) &&
    !pinnedTools.some(({ declaration }) => declaration.name === tool)
  );
}
