import { z } from "zod";
import { documentLine } from "@/server/context/parts/project";
import { outlastOutage } from "@/server/database/outlast";
import { libraryOf } from "@/server/knowledge/brief";
import { currentDocuments, getDocument, listDocuments } from "@/server/knowledge/documents";
import type { Library } from "@/server/knowledge/library";
import { nameFrom } from "@/server/project/skill";
import { defineTool, type Tool, type ToolResult } from "../tool";

export const readDocumentTool: Tool = defineTool({
  name: "read_document",
  description: "Read the current version of one of the project's documents. With no name, list them.",
  risk: "read",
  target: "none",
  isOffered: ({ knowledge }) => knowledge.hasHadDocuments,
  input: z.strictObject({ name: z.string().max(200).optional() }),
  run: ({ name }, workplace) => outlastOutage(() => read(libraryOf(workplace), name), workplace.signal),
});

/** It asks the database each time, because a document can be superseded while a run works. */
async function read(library: Library, written: string | undefined): Promise<ToolResult> {
  const current = await currentDocuments(library.database, library.projectId);
  if (!written)
    return {
      ok: true,
      output: current.map((each) => `- ${documentLine(each)}`).join("\n") || "No document is current.",
    };
  const name = nameFrom(written);
  const listed = current.find((each) => each.name === name);
  if (listed)
    return {
      ok: true,
      output: `${documentLine(listed)}\n\n${(await getDocument(library, name, listed.version)).body}`,
    };

  const all = new Map((await listDocuments(library)).map((each) => [each.name, each]));
  if (all.get(name)?.status !== "superseded") {
    return {
      ok: false,
      error: `No current document is called ${JSON.stringify(written)}. Leave the name out to list them.`,
    };
  }
  // A set also visits what is added to it, and never the same name twice.
  const line = new Set([name]);
  for (const each of line) line.add(all.get(each)?.supersededBy ?? each);
  const successor = current.find((each) => line.has(each.name));
  const advice = successor ? `Read ${successor.name} instead.` : "Nothing current takes its place.";
  return { ok: false, error: `${name} is superseded, so it is not served. ${advice}` };
}
