import { join } from "node:path";
import { expect, test } from "vitest";
import { openSession, tempFolder, writeTree } from "../testing/fixtures";

const program = (body: string) => `#!/bin/sh\n${body}\n`;
const SECRET = "private-text";

async function machineWith(
  files: Record<string, string>,
  path: string[],
  { hide = [] as string[], belayHome = ".belay" } = {},
) {
  const home = writeTree(tempFolder(), { ".ssh/id": SECRET, ".git/config": SECRET, ...files });
  const PATH = [...path.map((entry) => join(home, entry)), process.env.PATH].join(":");
  const operator = { HOME: home, PATH, BELAY_HOME: join(home, belayHome) };
  const opened = await openSession({ operator, hide: hide.map((entry) => join(home, entry)) });
  return { ...opened, operatorHome: home, exposed: () => opened.output(`grep -rls ${SECRET} ${home}`) };
}

test("runs nvm's Node packages read-only, without its npmrc", async () => {
  const version = ".nvm/versions/node/v99";
  const { output, exposed, operatorHome } = await machineWith(
    {
      ".nvm/.git/config": SECRET,
      [`${version}/bin/tool`]: "-> ../lib/node_modules/tool/cli",
      [`${version}/lib/node_modules/tool/cli`]: program("echo from nvm"),
      [`${version}/lib/node_modules/tool/package.json`]: "{}",
      [`${version}/etc/npmrc`]: SECRET,
    },
    [`${version}/bin`],
  );
  expect(await output("tool")).toBe("from nvm\n");
  expect(await output(`touch ${operatorHome}/${version}/bin/x`)).toContain("Read-only");
  expect(await exposed()).toBe("");
});

test("runs pyenv's shims, whose rehash does not fail", async () => {
  const { output } = await machineWith(
    {
      ".pyenv/shims/snake": program("$PYENV_ROOT/versions/9/bin/snake && $PYENV_ROOT/libexec/pyenv-rehash && echo ok"),
      ".pyenv/versions/9/bin/snake": program("echo 9"),
      ".pyenv/libexec/pyenv-rehash": program("touch $PYENV_ROOT/shims/new"),
    },
    [".pyenv/shims"],
  );
  expect(await output("snake")).toBe("9\nok\n");
});

test("runs rustup's toolchain with a CARGO_HOME of its own and no credentials", async () => {
  const { output, exposed } = await machineWith(
    {
      ".cargo/bin/rustup": program("mkdir $CARGO_HOME && cat $RUSTUP_HOME/toolchains/stable/name"),
      ".cargo/bin/cargo": "-> rustup",
      ".cargo/credentials.toml": SECRET,
      ".rustup/toolchains/stable/name": "stable",
    },
    [".cargo/bin"],
  );
  expect(await output("cargo")).toBe("stable");
  expect(await exposed()).toBe("");
});

test("follows ~/.local/bin to uv's tools and Pythons, but not to other data or a project", async () => {
  const { output, exposed } = await machineWith(
    {
      ".local/bin/uv": program("python9"),
      ".local/bin/lint": "-> ../share/uv/tools/lint/bin/lint",
      ".local/bin/mine": "-> ../../project/bin/mine",
      ".local/bin/folder": "-> ../../.ssh",
      ".local/share/uv/python/cpython-9/bin/python9": program("echo managed"),
      ".local/share/uv/tools/lint/bin/lint": program('cat "$(dirname "$(readlink -f "$0")")/../pyvenv.cfg"'),
      ".local/share/uv/tools/lint/pyvenv.cfg": "linted",
      ".local/share/keyrings/login": SECRET,
      "project/bin/mine": SECRET,
      "project/.git/HEAD": "",
    },
    [".local/bin"],
  );
  expect(await output("uv; lint")).toBe("managed\nlinted");
  expect(await exposed()).toBe("");
});

test("follows a PATH entry that is a symlink to an install", async () => {
  const { output } = await machineWith(
    {
      ".sdkman/candidates/jdk/current": "-> 99",
      ".sdkman/candidates/jdk/99/bin/jdk": program('cat "$(dirname "$0")/../conf/name"'),
      ".sdkman/candidates/jdk/99/lib/jvm.cfg": "",
      ".sdkman/candidates/jdk/99/conf/name": "99",
    },
    [".sdkman/candidates/jdk/current/bin"],
  );
  expect(await output("jdk")).toBe("99");
});

test("offers corepack's downloads in a cache that commands can add to", async () => {
  const { output } = await machineWith(
    { "bin/corepack": program(""), ".cache/node/corepack/v1/pnpm/9.0.0/name": "pnpm" },
    ["bin"],
  );
  expect(await output("cd ~/.cache/node/corepack/v1/pnpm && mkdir 10.0.0 && cat 9.0.0/name")).toBe("pnpm");
});

test("mounts neither the home folder nor a project that is on PATH", async () => {
  const { output, exposed, operatorHome } = await machineWith(
    { "app/package.json": "{}", "app/bin/x": SECRET, "other/node_modules/.bin/x": SECRET },
    [".", "..", "app/bin", "other/node_modules/.bin"],
  );
  expect(await exposed()).toBe("");
  expect(await output("echo $PATH")).not.toContain(operatorHome);
});

test("masks BELAY_HOME and hidden paths under a mounted folder, and mounts nothing under them", async () => {
  const { output, exposed } = await machineWith(
    {
      "tools/bin/tool": program("echo runs"),
      "tools/share/belay/key": SECRET,
      "tools/lib/source/file": SECRET,
      "tools/lib/single": SECRET,
      "source/bin/x": SECRET,
    },
    ["tools/bin", "source/bin"],
    { belayHome: "tools/share/belay", hide: ["tools/lib/source", "tools/lib/single", "source", "missing"] },
  );
  expect(await output("tool")).toBe("runs\n");
  expect(await exposed()).toBe("");
});
