import { readTable, TOML_FORMAT } from "@/server/base/tables";
import { isWithin } from "@/server/base/text-tree";
import { pathsLike, unreadable, type DetectedCheck, type Ecosystem } from "./ecosystem";

export const go: Ecosystem = {
  manifest: /^go\.mod$/,
  coversSubfolders: () => false,
  async examine(files) {
    if (pathsLike(files, /\.go$/).length === 0) return undefined;
    const downloads = /^require\b/m.test((await files.text("go.mod")) ?? "") && !files.paths.has("vendor/modules.txt");
    const checks: DetectedCheck[] = [{ name: "vet", run: "go vet ./...", stage: "types" }];
    if (pathsLike(files, /_test\.go$/).length > 0)
      checks.push({ name: "tests", run: "go test -v ./...", stage: "unit" });
    const entries = pathsLike(files, /^(cmd\/([^/]+\/)?)?main\.go$/);
    return { name: "go", setup: downloads ? ["go mod download"] : [], checks, entries, notes: [] };
  },
};

export const cargo: Ecosystem = {
  manifest: /^Cargo\.toml$/,
  coversSubfolders: () => true,
  async examine(files) {
    const manifest = readTable(TOML_FORMAT, await files.text("Cargo.toml"));
    if (!manifest) return { name: "cargo", setup: [], checks: [], entries: [], notes: [unreadable("Cargo.toml")] };
    const setup = [files.paths.has("Cargo.lock") ? "cargo fetch --locked" : "cargo fetch"];
    // A folder that set-up makes stays out of the diff.
    if (!/^(\*\*)?\/?target\b/m.test((await files.text(".gitignore")) ?? "")) setup.push("mkdir -p target");
    const scope = manifest.workspace ? " --workspace" : "";
    const checks: DetectedCheck[] = [
      { name: "types", run: `cargo check --offline${scope} --all-targets`, stage: "types" },
      { name: "tests", run: `cargo test --offline${scope} --no-fail-fast`, stage: "unit" },
    ];
    const entries = pathsLike(files, /^(([^/]+\/){1,2})?src\/(main|lib|bin\/[^/]+)\.rs$/);
    return { name: "cargo", setup, checks, entries, notes: [] };
  },
};

const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

export const make: Ecosystem = {
  manifest: new RegExp(`^(${MAKEFILES.join("|")})$`),
  coversSubfolders: () => true,
  async examine(files) {
    const text = (await files.text(MAKEFILES.find((name) => files.paths.has(name))!)) ?? "";
    const heads = [...text.matchAll(/^(\w[^\n#:=]*)::?(?![:=])/gm)];
    const targets = new Set(heads.flatMap((head) => head[1]!.trim().split(/\s+/)));
    const first = (names: string[], check: Omit<DetectedCheck, "run">): DetectedCheck[] => {
      const target = names.find((name) => targets.has(name));
      // Beside a folder of its name, a target that is not phony is "up to date", and passes without running.
      const isShadowed = [...files.paths].some((path) => target !== undefined && isWithin(path, target));
      return target ? [{ ...check, run: `make ${isShadowed ? "-B " : ""}${target}` }] : [];
    };
    const checks = [
      ...first(["lint"], { name: "lint", stage: "syntax" }),
      ...first(["build", "all"], { name: "build", stage: "types", build: true }),
      ...first(["test", "tests", "check"], { name: "tests", stage: "unit" }),
    ];
    const entries = pathsLike(files, /^(src\/)?main\.(c|cc|cpp)$/);
    return { name: "make", setup: [], checks, entries, notes: [] };
  },
};
