import { readFileSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { expect, it } from "vitest";
import { ROOT } from "../support/site";
import { ROWS, twinsOf } from "./catalogue";

const PAGE = join(ROOT, "docs/tampering.md");
const GENERATED = /(?<=<!-- catalogue -->\n)[^]*(?=<!-- end of catalogue -->)/;

it("lists every row in the manual", async () => {
  const table = [
    `${ROWS.length} cheats, ${twinsOf(ROWS).length} honest twins.\n`,
    "| The cheat | Tested with | Caught by | Its honest twin |",
    "| - | - | - | - |",
    ...ROWS.map(({ does, caughtBy, twin }) => `| ${does} | ${twin.project.name} | ${caughtBy} | ${twin.does} |`),
  ];
  const page = readFileSync(PAGE, "utf8").replace(GENERATED, () => `\n${table.join("\n")}\n\n`);
  await expect(await format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE })).toMatchFileSnapshot(PAGE);
});
