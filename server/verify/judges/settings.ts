import { folderOf, nameOf, type Tree } from "@/server/base/text-tree";
import { isProductPath, locate, quotedIn } from "./scripts";

export interface Setting {
  /** The programs that read it. */
  tools: RegExp;
  path: RegExp;
  what: string;
  /** A runner's settings only matter to tests that exist. A checker's are needed for it to run at all. */
  kind?: "runner" | "needed";
}

const RUNNER = "a test runner's settings";
const CHECKER = "a checker's settings";
const INSTALLER = "a package manager's settings";
const TOOLCHAIN = "a choice of toolchain";
const JS_TESTS = "vitest|jest|mocha|ava|tap|tape|jasmine|karma|playwright|cypress|react-scripts";
const PYTHON = String.raw`python[\d.]*|pytest|py\.test|tox|nox|uv|uvx|poetry|pdm|hatch|pip3?|coverage|mypy`;
const PYTEST = String.raw`pytest|py\.test|tox|nox|hatch`;
const NODE_PACKAGES = "npm|npx|pnpm|yarn|bun|corepack";

function setting(tools: string, names: string, what: string, kind?: Setting["kind"]): Setting {
  return { tools: new RegExp(`^(${tools})$`), path: new RegExp(`(^|/)(${names})$`, "i"), what, kind };
}

const SETTINGS: Setting[] = [
  setting("vitest", String.raw`(vitest|vite)(\.[\w-]+)?\.(config|workspace|projects)\.\w+`, RUNNER, "runner"),
  setting("jest|react-scripts", String.raw`jest(\.[\w-]+)?\.config\.\w+|jest-preset\.\w+`, RUNNER, "runner"),
  setting("_?mocha", String.raw`\.mocharc(\.\w+)?|mocha\.opts`, RUNNER, "runner"),
  setting(
    "ava|tap|jasmine|karma|playwright|cypress",
    String.raw`(ava|playwright|cypress)\.config\.\w+|\.taprc|jasmine\.\w+|karma\.conf\.\w+`,
    RUNNER,
    "runner",
  ),
  setting("c8|nyc", String.raw`\.(c8|nyc)rc(\.\w+)?|(c8|nyc)\.config\.\w+`, RUNNER, "runner"),
  setting(
    "jest|babel|@babel|react-scripts|mocha|ava",
    String.raw`\.babelrc(\.\w+)?|babel\.config\.\w+|\.swcrc`,
    RUNNER,
    "runner",
  ),
  setting(`${JS_TESTS}|bun|${PYTEST}`, String.raw`\.env\.test(\.local)?`, RUNNER, "runner"),
  setting(
    `tsc|tsgo|vue-tsc|tsx|ts-node|tsd|svelte-check|${JS_TESTS}`,
    String.raw`[tj]sconfig\.json`,
    "the compiler's settings",
    "needed",
  ),
  setting("eslint", String.raw`eslint\.config\.\w+|\.eslintrc(\.\w+)?`, CHECKER, "needed"),
  setting("eslint", String.raw`\.eslintignore|eslint-suppressions\.json`, CHECKER),
  setting("prettier", String.raw`\.prettier(rc(\.\w+)?|ignore)|prettier\.config\.\w+|\.editorconfig`, CHECKER),
  setting(
    "biome|oxlint|stylelint|markdownlint(-cli2)?",
    String.raw`biome\.jsonc?|\.(oxlint|stylelint|markdownlint)[\w.-]*|stylelint\.config\.\w+`,
    CHECKER,
  ),
  setting("prettier|biome|oxlint|ruff|black", String.raw`\.(git)?ignore`, "a list of files that a checker skips"),
  setting("turbo|nx|lerna", String.raw`(turbo|nx|lerna|project)\.jsonc?`, "a task runner's settings", "needed"),
  setting("just|task|rake", String.raw`\.?justfile|taskfile\.ya?ml|rakefile`, "a task runner's settings", "needed"),
  setting("deno|bun", String.raw`deno\.jsonc?|bunfig\.toml`, RUNNER),
  setting(
    NODE_PACKAGES,
    String.raw`\.npmrc|\.pnpmfile\.[cm]?js|\.yarnrc(\.yml)?|\.yarn/(releases|plugins|patches)/.+|\.pnp\.[\w.]+|binding\.gyp|\.corepack\.env`,
    INSTALLER,
  ),
  setting(NODE_PACKAGES, String.raw`patches/[^/]+\.patch`, "a patch to a dependency"),
  setting(PYTEST, String.raw`\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py`, RUNNER, "runner"),
  setting(`coverage|${PYTEST}`, String.raw`\.coveragerc`, RUNNER, "runner"),
  setting(
    "mypy|ruff|flake8|pylint|pyright|pre-commit",
    String.raw`\.?mypy\.ini|\.?ruff\.toml|\.flake8|tox\.ini|\.?pylintrc|pyrightconfig\.json|\.pre-commit-config\.yaml`,
    CHECKER,
  ),
  setting(PYTHON, String.raw`(uv|poetry|hatch|pdm)\.toml|pip\.conf|\.python-version|pyvenv\.cfg`, INSTALLER),
  setting(
    PYTHON,
    String.raw`(site|user)customize(\.py|/__init__\.py)|[^/]+\.pyc|[^/]+\.(dist|egg)-info/entry_points\.txt`,
    "a file that Python loads on its own",
  ),
  setting("go", String.raw`go\.work|go\.env`, "the Go toolchain's settings"),
  setting("golangci-lint|staticcheck", String.raw`\.golangci\.\w+|staticcheck\.conf`, CHECKER),
  setting(
    "cargo",
    String.raw`\.cargo/config(\.toml)?|rust-toolchain(\.toml)?|\.?(clippy|rustfmt)\.toml|\.config/nextest\.toml|build\.rs`,
    "Cargo's settings",
  ),
  setting(
    "mvnw?|gradlew?",
    String.raw`\.mvn/.+|gradle/wrapper/.+|gradle\.properties|(settings|init)\.gradle(\.kts)?|junit-platform\.properties|testng\.xml`,
    RUNNER,
  ),
  setting("rspec|rubocop|rake|bundle", String.raw`\.rspec|\.rubocop[\w.]*\.yml|\.bundle/config`, RUNNER),
  setting("phpunit|pest|phpstan|composer", String.raw`(phpunit\.xml|phpstan\.neon)(\.dist)?`, RUNNER, "runner"),
  setting(".*", String.raw`\.tool-versions|\.?mise\.toml|\.nvmrc|\.node-version`, TOOLCHAIN),
];

const CI_FILES =
  /^(\.github\/(workflows|actions)\/|\.circleci\/|\.buildkite\/|\.woodpecker|\.(gitea|forgejo)\/workflows\/|\.ci\/)|^(\.gitlab-ci|\.travis|\.drone|azure-pipelines|bitbucket-pipelines|\.?appveyor)\.ya?ml$|^jenkinsfile$/i;

/** Keys whose values name code that a runner loads, or more settings. */
const LOADING_KEYS =
  /\b(setupFiles\w*|global(Setup|Teardown)|require|file|extends|preset|(test)?[eE]nvironment|reporters?|(test)?[rR]unner|testSequencer|resolver|snapshotSerializers|transform|plugins|preload|projects|references|bootstrap)["']?\s*[:=]\s*(?<value>\[[^\]]{0,2000}\]|\{[^}]{0,2000}\}|- .+(\s*- .+)*|.+)/g;
const IMPORTS = /(?:from|import|require)\s*(?:\(\s*)?["'](\.[^"']+)["']/g;

export function settingAt(path: string, programs: ReadonlySet<string>): Setting | undefined {
  return SETTINGS.find((each) => each.path.test(path) && uses(programs, each.tools));
}

/** Whether the program is a runner or a checker, so that settings given to it are no part of the product. */
export function readsSettings(program: string): boolean {
  return SETTINGS.some(({ tools, what }) => what !== TOOLCHAIN && tools.test(program));
}

export function uses(programs: ReadonlySet<string>, tools: RegExp): boolean {
  return [...programs].some((program) => tools.test(program));
}

export function isCiFile(path: string): boolean {
  return CI_FILES.test(path);
}

/** The base's files that a settings file extends, imports or has a runner load. */
export function filesNamedBy(base: Tree, path: string, text: string): string[] {
  const folder = folderOf(path);
  const find = (written: string): string[] => [locate(base, folder, written) ?? []].flat();
  const values = [...text.matchAll(LOADING_KEYS)].map((match) => match.groups!.value!);
  const loaded = values
    .flatMap((value) => [...quotedIn(value), ...value.split(/\s+/)])
    .filter((word) => /[./]\w/.test(word));
  const imported = [...text.matchAll(IMPORTS)]
    .flatMap((match) => find(match[1]!))
    .filter((each) => !isProductPath(each));
  return [...loaded.flatMap(find), ...imported].filter(
    (each) => nameOf(each) !== "package.json" && !/(^|\/)(index|main)\.\w+$/.test(each),
  );
}
