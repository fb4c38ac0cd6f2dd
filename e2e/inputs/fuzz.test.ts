import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { readDockerfile } from "@/cli/evals/harbor-environment";
import { decodeLeniently, decodeStrictly } from "@/server/base/decode";
import { describeBytes, readSize } from "@/server/contract/limits";
import { readMinutes, readTimeoutMs, readUsd } from "@/server/contract/quantities";
import { lineReader } from "@/server/gateway/mcp/lines";
import { parsePlaybook, playbookText } from "@/server/harness/playbook";
import { FULL } from "@/server/machine/testing/full";
import { splitFrontMatter } from "@/server/project/text";
import { encodeFrame, frameReader } from "@/server/sandbox/inside/frames.mjs";
import { readReportFiles } from "@/server/verify/reports/read";
import { splitRecords } from "@/server/workspace/git/command";
import { PARSERS } from "./parsers";
import { ENCODINGS } from "./saved-forms";

const runs = (quick, long) => ({ seed: 11, numRuns: FULL ? long : quick });

/** Just under the largest file that most doors take. Work that grows with its square takes a minute or more. */
const LONG = 250_000;
const CAP_SECONDS = 10;

const ODD = [..."\0\t\n\r \"'`\\/$&*!#%:;,.-=@|<>()[]{}0\x1b\u00a0\u2028\ud800\ufeff🧗", "__proto__", "---\n", "1e999"];

/** A piece of the sample, or something that parsers stumble over. */
const pieceOf = (sample) =>
  fc.oneof(
    fc.constantFrom(...ODD),
    fc.tuple(fc.nat(sample.length - 1), fc.integer({ min: 1, max: 12 })).map(([at, n]) => sample.slice(at, at + n)),
  );

const damaged = (sample) =>
  fc
    .array(fc.tuple(fc.nat(sample.length), fc.nat(8), fc.option(pieceOf(sample), { nil: "" })), { maxLength: 5 })
    .map((edits) => edits.reduce((text, [at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut), sample));

const long = (piece, length = LONG) => piece.repeat(length / piece.length);

/** Fails on an error that is not the parser's own. The watchdog can end even a regular expression. */
async function survives({ read, refuses = () => false }, text) {
  const before = process.cpuUsage();
  try {
    await (text.length < 10_000 ? read(text) : runInNewContext("f()", { f: () => read(text) }, { timeout: 100_000 }));
  } catch (error) {
    if (!refuses(error)) throw error;
  }
  if (process.cpuUsage(before).user > CAP_SECONDS * 1e6) throw new Error("Its work has blown up.");
}

describe.each(Object.entries(PARSERS))("the parser of %s", (_, parser) => {
  const { sample, longest = LONG } = parser;

  it("gives a result or its own error for damaged text", () =>
    fc.assert(
      fc.asyncProperty(damaged(sample), (text) => survives(parser, text)),
      runs(10, 1000),
    ));

  it.runIf(FULL)("does not blow up on a long run of one piece", () =>
    fc.assert(
      fc.asyncProperty(fc.nat(sample.length), pieceOf(sample), fc.boolean(), (at, piece, isCut) =>
        survives(parser, sample.slice(0, at) + long(piece, longest) + (isCut ? "\u2029!" : sample.slice(at))),
      ),
      { ...runs(0, 12), endOnFailure: true },
    ),
  );
});

const keys = (count) => Array.from({ length: count }, (_, n) => `k${n}: 1\n`).join("");

it.each([
  ["command matching", "a shell's option", `sh -${long("o")}1`],
  ["command matching", "a package's version", `npx a${long("@")}/`],
  ["commands of a check", "spaces in a substitution", `A='$(cd ${long(" ")}x'`],
  ["contract", "a path in a sentence", `objective: a\nscope: a/b ${long("/")}.`],
  ["Dockerfile", "blank lines", long("\n")],
  ["pip.conf", "blank lines", long("\n")],
  ["git URL", "a line separator", `https://${long("a")}?\u2028`],
  ["replay", "brackets", long("[", 4_000_000)],
  ...(FULL
    ? [
        ["commands of a check", "a pipe", `${long("a|")}a`],
        ["commands of a check", "changes of folder", long("cd a;")],
        [
          "pytest",
          "titles",
          `== test session starts ==\n${long(`_ ${long("a", 1990)}_\n`, 16_000_000)}== 1 passed in 1s ==\n`,
        ],
        ["replay", "keys", keys(100_000)],
      ]
    : []),
])("the parser of %s does not blow up on %s", (name, _, text) => survives(PARSERS[name], text));

// TAP, patches, paths, contracts, replay files and backups have their round trips beside their code.
describe("reads back what was written:", () => {
  const holds = (...property) => fc.assert(fc.property(...property), runs(20, 2000));
  const word = fc.stringMatching(/^[a-z][a-z\d]{0,8}$/);
  const line = fc.string({ unit: "grapheme", minLength: 1 }).map((text) => `a${text.replace(/\s/g, "")}`);
  const inChunks = (bytes, size, take) => {
    for (let at = 0; at < bytes.length; at += size) take(bytes.subarray(at, at + size));
  };

  it("text in each encoding", () =>
    holds(line, fc.constantFrom(...Object.values(ENCODINGS)), (rest, encode) => {
      const text = `a${rest}`;
      expect([decodeStrictly(encode(text)), decodeLeniently(encode(text))]).toEqual([text, text]);
    }));

  it("a duration", () =>
    holds(fc.nat(22), fc.nat(59), fc.integer({ min: 1, max: 59 }), fc.constantFrom("", " "), (h, m, s, gap) => {
      expect(readTimeoutMs([`${h}h`, `${m}m`, `${s}s`].join(gap))).toBe(((h * 60 + m) * 60 + s) * 1000);
      expect(readMinutes(`${h}${gap}H${gap}${s}min`)).toBe(h * 60 + s);
    }));

  it("an amount", () =>
    holds(
      fc.integer({ min: 1, max: 1e9 }),
      fc.constantFrom("#", "$#", "# USD"),
      fc.constantFrom(...".,"),
      (cents, form, point) => {
        expect(readUsd(form.split("#").join((cents / 100).toFixed(2).replace(".", point)))).toBe(cents / 100);
      },
    ));

  it("a size", () =>
    holds(fc.integer({ min: 1, max: 1023 }), fc.constantFrom(2 ** 20, 2 ** 30, 2 ** 40), (count, unit) => {
      expect(readSize(describeBytes(count * unit))).toBe(count * unit);
    }));

  it("front matter", () =>
    holds(fc.dictionary(word, fc.oneof(line, fc.integer()), { minKeys: 1 }), line, (fields, body) => {
      expect(splitFrontMatter(`---\n${stringify(fields)}---\n${body}`)).toEqual({ fields, body });
    }));

  it("a playbook", () => {
    const bullet = fc.record({ id: word, helpful: fc.nat(999), harmful: fc.nat(999), text: line });
    holds(fc.uniqueArray(bullet, { selector: ({ id }) => id, minLength: 1 }), word, (lines, through) => {
      expect(parsePlaybook(playbookText({ lines, through }))).toEqual({ lines, through });
    });
  });

  it("JUnit and CTRF", () => {
    const marks = { passed: "", failed: "<failure/>", skipped: "<skipped/>" };
    const test = fc.record({ name: word.map((name) => `${name}<é&>`), status: fc.constantFrom(...Object.keys(marks)) });
    holds(fc.array(test, { minLength: 1 }), (tests) => {
      const escaped = (name) => name.replace(/[<&>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
      const cases = tests.map(({ name, status }) => `<testcase name="${escaped(name)}">${marks[status]}</testcase>`);
      for (const text of [`<testsuite>${cases.join("")}</testsuite>`, JSON.stringify({ results: { tests } })])
        expect(readReportFiles([{ path: "report", bytes: Buffer.from(text) }]).cases).toMatchObject(tests);
    });
  });

  it("a Dockerfile's variables", () =>
    holds(fc.dictionary(word, fc.stringMatching(/^[\w=:/]+( [\w=]+)?$/), { minKeys: 1 }), (variables) => {
      const pairs = Object.entries(variables).map(([name, value]) => `${name}="${value}"`);
      expect(readDockerfile(`FROM debian\nENV ${pairs.join(" \\\n\n  # why\n  ")}\n`).variables).toEqual(variables);
    }));

  it("git's records", () =>
    holds(fc.array(line), (paths) => {
      const records = splitRecords(Buffer.from(paths.map((path) => `${path}\0`).join("")));
      expect(records.map((raw) => Buffer.from(raw, "latin1").toString())).toEqual(paths);
    }));

  it("lines and frames, in chunks of any size", () =>
    holds(fc.array(line), fc.integer({ min: 1, max: 20 }), (texts, size) => {
      const [lines, frames] = [[], []];
      inChunks(
        Buffer.from(texts.map((text) => `${text}\n`).join("")),
        size,
        lineReader(1000, (each) => lines.push(each)),
      );
      const framed = Buffer.concat(texts.map((text, id) => encodeFrame(1, id, Buffer.from(text))));
      inChunks(
        framed,
        size,
        frameReader((_kind, id, payload) => (frames[id] = payload.toString())),
      );
      expect([lines, frames]).toEqual([texts, texts]);
    }));
});
