import type { PinnedHarness } from "@/server/run/harness";
import type { Survey } from "@/server/run/knowledge";

/** The harness's skill wins, or a version would not be what it says. */
export function withHarnessSkills(survey: Survey, harness: PinnedHarness | undefined): Survey {
  if (!harness) return survey;
  const shadowed = survey.skills.filter(({ name }) => harness.skills.some((skill) => skill.name === name));
  const skills = [
    ...harness.skills.map((skill) => ({ ...skill, harness: harness.number })),
    ...survey.skills.filter((skill) => !shadowed.includes(skill)),
  ];
  const warnings = shadowed.map(
    ({ name, folder }) => `The harness's skill ${name} is used in place of the one in ${folder ?? "the project"}.`,
  );
  return { ...survey, skills, warnings: [...survey.warnings, ...warnings] };
}
