import { type Format, listOf, restore, setAt, type Table, tableOf, TOML_FORMAT, valueAt } from "@/server/base/tables";
import { resolve, folderOf } from "@/server/base/text-tree";
import type { Manifest } from "./manifest";

const CARGO_LISTS = ["dependencies", "dev-dependencies", "build-dependencies"];
const CARGO_SETTINGS = [
  "patch",
  "replace",
  "profile",
  "lints",
  "workspace lints",
  "workspace exclude",
  "workspace default-members",
  "package build",
  "package autotests",
  "lib test",
  "lib doctest",
  "lib harness",
];

export const CARGO_TOML: Manifest = {
  format: TOML_FORMAT,
  family: "Cargo.toml",
  lists: (manifest) => [
    ...CARGO_LISTS.map((list) => [list]),
    ["workspace", "dependencies"],
    ...Object.keys(tableOf(manifest.target)).flatMap((target) => CARGO_LISTS.map((list) => ["target", target, list])),
  ],
  mayAdd(name, spec, { path, result, isForeign }) {
    const { path: folder, git, registry, package: alias } = tableOf(spec);
    if (git ?? registry ?? alias) return false;
    return (
      folder === undefined || (!isForeign(name) && result.paths.has(resolve(folderOf(path), `${folder}/Cargo.toml`)))
    );
  },
  guard(work, base, context) {
    if (!context.base.paths.has(context.path)) return;
    for (const keys of CARGO_SETTINGS) restore(work, base, keys.split(" "));
    restore(work, base, ["test"]);
    for (const keys of [
      ["workspace", "members"],
      ["features", "default"],
    ])
      if (!listOf(valueAt(base, keys)).every((each) => listOf(valueAt(work, keys)).includes(each)))
        restore(work, base, keys);
    if (listOf(work.bin).some((bin) => tableOf(bin).test === false || tableOf(bin).harness === false))
      restore(work, base, ["bin"]);
  },
};

/** Each directive becomes a list of its lines, and `require` a table of versions. */
const GO_MOD_FORMAT: Format = {
  parse(text) {
    const table: Table = {};
    let block: string | undefined;
    for (const line of text
      .split("\n")
      .map((each) => each.replace(/\/\/.*/, "").trim())
      .filter(Boolean)) {
      const opened = /^(\w+)\s*\($/.exec(line);
      if (opened || line === ")") {
        block = opened?.[1];
        continue;
      }
      const [verb = "", ...words] = `${block ?? ""} ${line}`.trim().split(/\s+/);
      if (!/^[a-z]+$/.test(verb)) throw new SyntaxError(`go.mod has no directive "${verb}"`);
      if (verb === "require") setAt(table, [verb, words[0] ?? ""], words.slice(1).join(" "));
      else setAt(table, [verb], [...listOf(valueAt(table, [verb])), words.join(" ")]);
    }
    return table;
  },
  write: ({ require, ...rest }) =>
    [
      ...Object.entries(rest).flatMap(([verb, lines]) => listOf(lines).map((line) => `${verb} ${line}\n`)),
      ...Object.entries(tableOf(require)).map(([module, version]) => `require ${module} ${version}\n`),
    ].join(""),
};

export const GO_MOD: Manifest = {
  format: GO_MOD_FORMAT,
  family: "go.mod",
  lists: () => [["require"]],
  mayAdd: () => true,
  guard(work, base) {
    for (const verb of ["replace", "exclude", "toolchain", "godebug", "tool", "ignore"]) restore(work, base, [verb]);
  },
};
