import { parseDocument } from "@/server/project/document";
import { parseSkill, problemOfBundle } from "@/server/project/skill";
import { splitFrontMatter } from "@/server/project/text";
import { call } from "../../../support/scripts";
import { counting, many, padded, page, quick, refused, row, served, x } from "../../row";
import { skill } from "./common";

const inProject = (name, add) =>
  served(
    counting(async (n, world) => {
      await world.shared(name, () => world.post("projects.create", { name }));
      await add(n, world, name);
    }),
  );

export const KNOWLEDGE_ROWS = page("knowledge", "Knowledge", [
  refused(
    "A document",
    "project/document#MAX_DOCUMENT_BYTES",
    "bytes",
    quick((n) => parseDocument(x(n), { name: "a" })),
  ),
  refused(
    "Documents of a project",
    "project/document#MAX_DOCUMENTS",
    "",
    inProject("documents", (n, { post }, project) => post("documents.save", { project, name: `d${n}`, text: "a" })),
  ),
  row(
    "Front matter",
    "project/text#MAX_FRONT_MATTER_CHARACTERS",
    "characters",
    "It counts as text",
    quick((n) => splitFrontMatter(padded("---\na: ", n, "\n---")).fields !== undefined),
  ),
  refused(
    "A skill with its files",
    "project/skill#MAX_SKILL_BYTES",
    "bytes",
    quick((n) => !problemOfBundle(x(n), [])),
  ),
  refused(
    "Files of a skill",
    "project/skill#MAX_SKILL_FILES",
    "",
    quick(
      (n) =>
        !problemOfBundle(
          "",
          many(n, (each) => ({ path: `f${each}`, base64: "" })),
        ),
    ),
  ),
  row(
    "A skill's description",
    "project/skill#MAX_DESCRIPTION_CHARACTERS",
    "characters",
    "Cut, with a warning",
    quick((n) => parseSkill(skill("a", x(n))).flaws.length === 0),
  ),
  refused(
    "Skills of a project",
    "project/skill#MAX_SKILLS",
    "",
    inProject("skills", (n, { post }, project) => post("skills.save", { project, text: skill(`s${n}`) })),
  ),
  row(
    "A document's title or other label",
    "project/document#MAX_LABEL_CHARACTERS",
    "characters",
    "Cut",
    quick((n) => parseDocument(`---\ntitle: ${x(n)}\n---\na`, { name: "a" }).document.title === x(n)),
  ),
  refused(
    "A path in a skill",
    "project/skill#MAX_PATH_BYTES",
    "bytes",
    quick((n) => !problemOfBundle("", [{ path: x(n), base64: "" }])),
  ),
  row(
    "A skill's text, when an agent opens it",
    "knowledge/skills/use#BODY_BYTES",
    "bytes",
    "Cut in the middle, and the agent is told where its file is",
    served(async (n, { run }) => {
      const files = { ".claude/skills/a/SKILL.md": skill("a") + x(n) };
      return (await run([call("use_skill", { name: "a" })], { files })).last.output.includes(x(n));
    }),
  ),
]);
