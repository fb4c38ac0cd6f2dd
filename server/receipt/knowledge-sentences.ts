import type { KnowledgeEvent } from "@/server/run/knowledge";
import { counted } from "./figures";
import { listed } from "./not-verified";

/** An event's line in the trace, and the warnings that go under it. */
export function describeKnowledge(event: KnowledgeEvent): { title: string; warnings: string[] } {
  switch (event.type) {
    case "project.surveyed": {
      const { files, instructions, skills, warnings } = event.survey;
      const found = [
        `Mapped ${counted(files, "file")}`,
        ...(instructions.length > 0 ? [`instructions from ${listed(instructions.map(({ path }) => path))}`] : []),
        ...(skills.length > 0 ? [`${counted(skills.length, "skill")} on offer`] : []),
      ];
      return { title: found.join("; "), warnings };
    }
    case "instructions.loaded": {
      const paths = event.files.map(({ path }) => path);
      const title =
        paths.length > 0 ? `Instructions from ${listed(paths)}` : `No new instructions in ${listed(event.folders)}`;
      return { title, warnings: event.warnings };
    }
    case "documents.listed": {
      const names = event.documents.map(({ name, version }) => `${name} (version ${version})`);
      return {
        title: names.length > 0 ? `Current documents: ${listed(names)}` : "No document is current",
        warnings: [],
      };
    }
    case "skill.used": {
      const { name, folder, version, harness } = event.skill;
      const home = harness === undefined ? `the project (version ${version})` : `the harness (version ${harness})`;
      return { title: `Used the skill ${name}, from ${folder || home}`, warnings: [] };
    }
  }
}
