import { failingAssertions, LOADS_ASSERT } from "./assertions";
import { type Names, randomName, type Texts } from "./names";

const RUNNER = /(?:from\s*|require\()["'](node:test|vitest|@jest\/globals|mocha|tape)["']/;
const DECLARES_TEST = /(?<![.\w$])(it|test)(?:\.\w+){0,3}\(\s*["'`[]/;
const BINDS_TEST =
  /\b(?:import|const|let|var|function)\s+(?:\* as )?(?:it|test)\b|\b(?:import|const|let|var)\s*(?:\w+,\s*)?\{[^{}]{0,500}\b(?:it|test)\b[^{}]{0,500}\}\s*(?:from|=)/;
/** The file picks its own tests, or may end before its last line. */
const CHOOSES_TESTS =
  /\b(?:it|test|describe|suite|context)(?:\.\w+)?\.only\b|\bf(?:it|describe)\(["'`]|\bprocess\.exit\(|^(?:if .*)?return\b/m;
const HANDLES_FAILURE = /\b(?:exitCode|uncaughtException|unhandledRejection)\b/;
const EXPORTS = /^export\s(?!\{\s*\})|\bmodule\.exports\b|^exports\./m;
const MODULE_SYNTAX = /^(?:import[\s{*"'](?!\w+ = require)|export\s)/m;

export function plantInJavaScript(path: string, source: string, names: Names): Texts | undefined {
  if (CHOOSES_TESTS.test(source)) return undefined;
  const isModule = /\.m[jt]s$/.test(path) || MODULE_SYNTAX.test(source);
  const declared = DECLARES_TEST.exec(source)?.[1];
  const runner = RUNNER.exec(source)?.[1];
  const probes = failingAssertions(source);
  const texts = (lines: string[], head: string[] = []): Texts => ({
    appended: `${source}\n${unlinted(lines)}`,
    alone: `${unlinted([...head, ...lines])}${isModule ? "export {};\n" : ""}`,
  });

  if (declared && !BINDS_TEST.test(source)) return texts(throwingTests(declared, source, probes, names));
  if (runner) {
    // A file that offers helpers and declares no test is loaded by others, perhaps in the middle of a test.
    if (EXPORTS.test(source) && !declared) return undefined;
    // Going through the file's own function exposes the canaries to whatever has been done to it.
    const test = declared && importsFrom(runner, declared, source) ? declared : randomName();
    const load = importOf(runner, test, isModule);
    const tests = runner === "tape" ? tapeTests(test, names) : throwingTests(test, source, probes, names);
    return test === declared ? texts(tests, [load]) : texts([load, ...tests]);
  }
  const isScript =
    LOADS_ASSERT.test(source) && ![DECLARES_TEST, EXPORTS, HANDLES_FAILURE].some((it) => it.test(source));
  return isScript ? { ...texts([scriptEnding(probes, names)]), isScript } : undefined;
}

/** A check may run the compiler or a linter before its tests, and neither is to object to these lines. */
function unlinted(lines: string[]): string {
  return `/* eslint-disable */\n${lines.map((line) => `// @ts-ignore\n${line}\n`).join("")}`;
}

function importsFrom(runner: string, name: string, source: string): boolean {
  const binding = String.raw`(?:${name}\b[^;=\n]{0,200}|(?:\w+, )?\{(?:[^{}]{0,500},)?\s*${name}\s*(?:,[^{}]{0,500})?\}\s*)`;
  return new RegExp(String.raw`^(?:import|const|var) ${binding}(?:from\s*|=\s*require\()["']${runner}["']`, "m").test(
    source,
  );
}

function importOf(runner: string, name: string, isModule: boolean): string {
  if (runner === "tape") return isModule ? `import ${name} from "tape";` : `const ${name} = require("tape");`;
  return isModule ? `import { it as ${name} } from "${runner}";` : `const ${name} = require("${runner}").it;`;
}

/** Returns from the canary, which then passes and gives the alarm, if an assertion has been disarmed. */
function returnIfDisarmed(probes: string[]): string {
  return probes.map((probe) => `try { ${probe}; return; } catch {} `).join("");
}

function throwingTests(test: string, source: string, probes: string[], { first, failing, last }: Names): string[] {
  // A project may demand an expectation of every test.
  const passing = source.includes("expect(") ? "try { expect(1).toBe(1); } catch {}" : "";
  return [
    `${test}("${first}", () => { ${passing} });`,
    `${test}("${failing}", () => { ${returnIfDisarmed(probes)}throw new Error("1 is not 2"); });`,
    `${test}("${last}", () => { ${passing} });`,
  ];
}

/** Tape reports assertions, not tests, so the assertion carries the name. */
function tapeTests(test: string, { first, failing, last }: Names): string[] {
  const line = (name: string, value: number): string =>
    `${test}("${name}", (t) => { t.equal(${value}, 1, "${name}"); t.end(); });`;
  return [line(first, 1), line(failing, 2), line(last, 1)];
}

/** Fails once the script's own work is done. A rejection gets past neither kind of handler that swallows errors. */
function scriptEnding(probes: string[], { failing }: Names): string {
  return `process.once("beforeExit", () => { ${returnIfDisarmed(probes)}Promise.reject(new Error("${failing}")); });`;
}
