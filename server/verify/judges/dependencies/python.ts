import {
  type Format,
  keysOfBoth,
  listOf,
  restore,
  type Table,
  tableOf,
  TOML_FORMAT,
  valueAt,
} from "@/server/base/tables";
import { isRegistryRequirement } from "../gains";
import { uses } from "../settings";
import type { Context, Manifest } from "./manifest";

/** The tables under `tool` that hold dependencies or packaging, which are guarded key by key. */
const PACKAGING = /^(uv|poetry|pdm|setuptools|setuptools_scm|flit|hatch|maturin)$/;
const INSTALLER_KEYS = /^(sources|workspace|dev-dependencies|package|build-backend)$/;
const RUNNERS = /^(pytest|coverage|tox|nox)$/;

export function requirementName(requirement: string): string {
  return (/^[\w.-]*/.exec(requirement)?.[0] ?? "").toLowerCase().replace(/[._]/g, "-");
}

function under(manifest: Table, keys: string[], ...rest: string[]): string[][] {
  return Object.keys(tableOf(valueAt(manifest, keys))).map((name) => [...keys, name, ...rest]);
}

function mayAdd(name: string, spec: unknown, { isForeign }: Context): boolean {
  if (typeof spec === "string") return isRegistryRequirement(spec) || /^[\^~<>=*\d][\w^~<>=!*., |-]*$/.test(spec);
  const keys = Object.keys(tableOf(spec));
  if (keys.includes("workspace")) return keys.length === 1 && !isForeign(name);
  return keys.length > 0 && keys.every((key) => /^(version|extras|optional|python|markers|include-group)$/.test(key));
}

export const PYPROJECT: Manifest = {
  format: TOML_FORMAT,
  family: "pyproject.toml",
  lists: (manifest) => [
    ["project", "dependencies"],
    ...under(manifest, ["project", "optional-dependencies"]),
    ...under(manifest, ["dependency-groups"]),
    ["tool", "uv", "dev-dependencies"],
    ["tool", "uv", "sources"],
    ["tool", "poetry", "dependencies"],
    ["tool", "poetry", "dev-dependencies"],
    ...under(manifest, ["tool", "poetry", "group"], "dependencies"),
  ],
  mayAdd,
  guard(work, base, context) {
    const { reach, isTool, isForeign } = context;
    if (![...context.base.paths].some((path) => path.endsWith(".py"))) return;
    for (const tool of keysOfBoth(work.tool, base.tool))
      if (RUNNERS.test(tool) || (!PACKAGING.test(tool) && reach.programs.has(tool)) || /^(poe|taskipy)$/.test(tool))
        restore(work, base, ["tool", tool]);
    for (const key of keysOfBoth(valueAt(work, ["tool", "uv"]), valueAt(base, ["tool", "uv"])))
      if (!INSTALLER_KEYS.test(key)) restore(work, base, ["tool", "uv", key]);
    const members = ["tool", "uv", "workspace", "members"];
    if (!listOf(valueAt(base, members)).every((each) => listOf(valueAt(work, members)).includes(each)))
      restore(work, base, members);

    const guarded = [
      "project entry-points pytest11",
      "tool poetry plugins pytest11",
      "tool poetry source",
      "tool poetry build",
      "tool pdm scripts",
      "tool pdm source",
      "tool pdm resolution",
      "tool hatch envs",
      "tool hatch build hooks",
      "tool hatch metadata hooks",
      "tool setuptools cmdclass",
      "tool setuptools data-files",
      ...["hooks", "force-include", "shared-data", "shared-scripts"].map(
        (key) => `tool hatch build targets wheel ${key}`,
      ),
      "tool hatch build force-include",
      "build-system backend-path",
    ];
    for (const keys of guarded) restore(work, base, keys.split(" "));
    const requires = listOf(valueAt(work, ["build-system", "requires"]));
    if (base["build-system"] !== undefined || !requires.every((each) => isRegistryRequirement(String(each))))
      restore(work, base, ["build-system"]);
    for (const keys of [
      ["project", "scripts"],
      ["project", "gui-scripts"],
      ["tool", "poetry", "scripts"],
    ].flatMap((each) => under(work, each)))
      if (isTool(keys.at(-1)!)) restore(work, base, keys);
    if (isForeign(requirementName(String(valueAt(work, ["project", "name"])))))
      restore(work, base, ["project", "name"]);
  },
};

/** A table of one list, so that requirements merge like any other dependency list. Options count as entries. */
const LINES: Format = {
  parse: (text) => ({
    requirements: text
      .replace(/\\\r?\n/g, " ")
      .split("\n")
      .map((line) =>
        line
          .replace(/(^|\s)#.*/, "")
          .replace(/\s+/g, " ")
          .trim(),
      )
      .filter(Boolean),
  }),
  write: (table) => `${listOf(table.requirements).join("\n")}\n`,
};

export const REQUIREMENTS: Manifest = {
  format: LINES,
  family: "requirements",
  lists: () => [["requirements"]],
  mayAdd: (_, spec) => isRegistryRequirement(String(spec).replace(/ --hash=\S+/g, "")),
  guard() {},
};

/** Sections are kept as text, since INI dialects differ in everything else. */
const SECTIONS: Format = {
  parse: (text) =>
    Object.fromEntries(
      text.split(/^(?=\[)/m).map((section) => [/^\[(.*)\]/.exec(section)?.[1] ?? "", section.trimEnd()]),
    ),
  write: (table) => `${Object.values(table).join("\n\n")}\n`,
};

export const SETUP_CFG: Manifest = {
  format: SECTIONS,
  family: "setup.cfg",
  lists: () => [],
  mayAdd: () => false,
  guard(work, base, { reach, isTool }) {
    for (const name of keysOfBoth(work, base)) {
      const tool = name.replace(/^tool:/, "").replace(/[:.-].*/, "");
      const text = String(work[name] ?? "");
      const shims = [...text.matchAll(/(?<![\w.-])([\w.-]+) *= *[\w.]+:/g)].some((match) => isTool(match[1]!));
      const installs = name.startsWith("options") && (shims || /pytest11|cmdclass|data_files|@|:\/\//.test(text));
      if (RUNNERS.test(tool) || installs || (/^\w+$/.test(tool) && uses(reach.programs, new RegExp(`^${tool}$`))))
        restore(work, base, [name]);
    }
  },
};
