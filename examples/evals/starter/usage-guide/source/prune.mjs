import { readdirSync, rmSync, statSync } from "node:fs";
import { parseArgs } from "node:util";

const options = { days: { type: "string", default: "30" }, "dry-run": { type: "boolean" } };
const { values, positionals: [folder = "."] } = parseArgs({ options, allowPositionals: true });
for (const name of readdirSync(folder).filter((each) => each.endsWith(".log"))) {
  if (Date.now() - statSync(`${folder}/${name}`).mtimeMs < values.days * 86_400_000) continue;
  console.log(name);
  if (!values["dry-run"]) rmSync(`${folder}/${name}`);
}
