import { z } from "zod";
import { skillText } from "@/server/context/parts/project";
import { suggest } from "@/server/contract/nearest";
import { openSkill } from "@/server/knowledge/skills/use";
import { nameFrom } from "@/server/project/skill";
import { defineTool, type Tool } from "../tool";

export const useSkillTool: Tool = defineTool({
  name: "use_skill",
  description: "Get a skill's instructions and the names of its files. With no name, list the skills.",
  risk: "read",
  target: "none",
  isOffered: ({ knowledge }) => knowledge.survey.skills.length > 0,
  input: z.strictObject({ name: z.string().max(200).optional() }),
  async run({ name }, workplace) {
    const { skills } = workplace.recorder.run.knowledge.survey;
    if (!name) return { ok: true, output: skills.map((each) => `- ${each.name}: ${each.description}`).join("\n") };
    const skill = skills.find((each) => each.name === nameFrom(name));
    if (!skill) {
      const names = skills.map((each) => each.name);
      return { ok: false, error: `There is no skill ${JSON.stringify(name)}. ${suggest(name, names)}` };
    }
    const opened = await openSkill(workplace, skill);
    return opened.ok
      ? { ok: true, output: skillText(opened.used), events: [{ type: "skill.used", ...opened.used }] }
      : opened;
  },
});
