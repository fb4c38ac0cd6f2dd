import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { packageRoot } from "@/server/machine/package-root";
import { outlineOf, type Outline } from "@/server/workflow/outline";

export interface Template {
  /** Its folder in examples/. */
  id: string;
  text: string;
  outline: Outline;
}

/** Each examples/NAME/workflow.yaml that holds all its contracts, since a browser could edit no other file. */
export async function shippedTemplates(): Promise<Template[]> {
  const folder = join(packageRoot(), "examples");
  const templates: Template[] = [];
  for (const id of (await readdir(folder)).toSorted()) {
    const file = join(folder, id, "workflow.yaml");
    const text = existsSync(file) ? await readFile(file, "utf8") : "";
    const outline = outlineOf(text);
    if (outline?.isSelfContained) templates.push({ id, text, outline });
  }
  return templates;
}
