import { existsSync } from "node:fs";
import { join } from "node:path";
import { belayVersion } from "@/server/machine/version";
import { writeFiles } from "../support/site";
import { publicInterface } from "./public-interface";
import { RELEASES } from "./releases";
import { storeHome } from "./store-home";

/** Keeps a home that this version made, and its public interface, for every later version to be tested against. */
export async function storeRelease() {
  const folder = join(RELEASES, belayVersion());
  if (existsSync(folder))
    throw new Error(`${belayVersion()} is stored already. Raise the version in package.json first.`);
  writeFiles(folder, { "interface.json": oneEntryALine(await publicInterface()), ...(await storeHome()) });
  console.log(`Stored ${folder}. Commit it.`);
}

function oneEntryALine({ facts, ...schemas }) {
  const lineOf = ([name, schema]) => `${JSON.stringify(name)}: ${JSON.stringify(schema)}`;
  const parts = Object.entries(schemas).map(
    ([name, all]) => `"${name}": {\n${Object.entries(all).map(lineOf).join(",\n")}\n}`,
  );
  return `{\n"facts": [\n${facts.map((fact) => JSON.stringify(fact)).join(",\n")}\n],\n${parts.join(",\n")}\n}\n`;
}
