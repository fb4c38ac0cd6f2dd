import { expect, test } from "vitest";
import { buildProgram } from "@/cli/program";
import { examples, pages } from "./examples";

const program = buildProgram();
const nodesOfType = (...types) =>
  pages.flatMap(({ page, nodes }) =>
    nodes
      .filter(({ type }) => types.includes(type))
      .map(({ value, position }) => ({ text: value, place: `${page}:${position.start.line}`, position })),
  );
const placesOf = (found) => found.map(({ place }) => place);

/** What is wrong with a command that a sentence quotes, if anything. Its arguments may be placeholders. */
function faultsIn(text) {
  const words = text.split(/\s+/).slice(1);
  const path = [program];
  for (const word of words) {
    const { commands, registeredArguments } = path.at(-1);
    if (commands.length === 0 || !/^[a-z][a-z-]*$/.test(word)) break;
    const verb = commands.find((each) => [each.name(), ...each.aliases()].includes(word));
    if (!verb && registeredArguments.length > 0) break;
    if (!verb) return [`no verb "${word}"`];
    path.push(verb);
  }
  // A group alone runs its default verb.
  const known = [...path, ...path.at(-1).commands].flatMap(({ options }) => options.map(({ long }) => long));
  const flags = text.match(/(?<=[\s[])--[a-z][a-z-]*/g) ?? [];
  return flags.filter((flag) => flag !== "--help" && !known.includes(flag)).map((flag) => `no option ${flag}`);
}

test("a command inside a sentence or a table has a verb and options that exist", () => {
  const quoted = nodesOfType("inlineCode").filter(({ text }) => /^(bin\/)?belay\s/.test(text));
  expect(quoted.length).toBeGreaterThan(100);
  expect(quoted.flatMap(({ text, place }) => faultsIn(text).map((fault) => `${place} ${fault}`))).toEqual([]);
  expect(["belay rnu", "belay trigger fyre", "belay run FILE --fast"].flatMap(faultsIn)).toHaveLength(3);
});

test("no example stands where the other tests would pass it by", () => {
  const COMMAND = /^\s*(\$ )?((bin\/)?belay|npm|npx|curl|docker|export) [\w-]/m;
  const drawings = examples.filter(({ lang }) => ["text", "jsonc"].includes(lang));
  const isContract = ({ text }) => /^\s*"?(objective|acceptance|stages|rules)"?:/m.test(text);
  expect(placesOf(drawings.filter((each) => COMMAND.test(each.text) || isContract(each)))).toEqual([]);

  const lines = nodesOfType("text").filter(({ position }) => position.start.column === 1);
  expect(placesOf(lines.filter((each) => COMMAND.test(each.text) || isContract(each)))).toEqual([]);
  expect(placesOf(nodesOfType("html").filter(({ text }) => /<(pre|code)\b/i.test(text)))).toEqual([]);
});
