import { readFileSync } from "node:fs";
import { format } from "prettier";
import { expect, it } from "vitest";
import { parseContract } from "@/server/contract/parse";
import { buildProgram } from "./program";

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");

function rowsOf(command, parents = []) {
  const words = [...parents, command.name()];
  if (command.commands.length > 0) return command.commands.flatMap((child) => rowsOf(child, words));
  const usage = [...words.slice(1), ...command.registeredArguments.map((argument) => argument.name().toUpperCase())];
  const options = command.options.map(({ flags, description, defaultValue, mandatory }) => {
    const remark = mandatory ? " (required)" : defaultValue === undefined ? "" : ` (default ${defaultValue})`;
    return `\`${flags}\` ${description}${remark}`;
  });
  return [`| \`${usage.join(" ")}\` | ${command.description()} | ${options.join("<br>")} |`];
}

// `npx vitest run cli/manual -u` rewrites the table.
it("lists every verb and option in the manual", async () => {
  const table = ["| Verb | Does | Options |", "| - | - | - |", ...rowsOf(buildProgram())].join("\n");
  const page = read("docs/cli.md").replace(
    /(<!-- verbs -->).*(<!-- \/verbs -->)/s,
    (_, open, close) => `${open}\n\n${table}\n\n${close}`,
  );
  await expect(await format(page, { parser: "markdown", printWidth: 120 })).toMatchFileSnapshot("../docs/cli.md");
});

it("shows a valid contract in the README", () => {
  expect(parseContract(/```yaml\n(.*?)```/s.exec(read("README.md"))[1])).toMatchObject({ ok: true, warnings: [] });
});
