import { parseContract } from "@/server/contract/parse";
import { validateHarness } from "@/server/harness/validate";

export const contract = (fields) => parseContract(JSON.stringify({ objective: "x", ...fields }));

export const harness = (files) =>
  validateHarness(
    [],
    Object.entries(files).map(([path, text]) => ({ path, bytes: Buffer.from(text) })),
  );
export const skill = (name, description = "a") => `---\nname: ${name}\ndescription: ${description}\n---\n`;
