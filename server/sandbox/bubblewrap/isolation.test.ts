import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openSession, tempFolder, writeTree } from "../testing/fixtures";
import { MAX_READ_ONLY_MOUNTS } from "../read-only";

const writable = (paths: string) => `for path in ${paths}; do (: >> "$path") 2>/dev/null && echo "$path"; done`;

test("commands have no privilege and write only to their own folders", async () => {
  const { output } = await openSession();
  expect(await output("pwd; whoami")).toBe("/workspace\nsandbox\n");
  expect(await output("id -u")).not.toBe("0\n");
  expect(await output("grep -E 'Cap(Prm|Eff|Amb)|NoNewPrivs' /proc/self/status | cut -f2")).toMatch(/^(0+\n){3}1\n$/);
  const paths = "/x /usr/x /etc/x /etc/passwd /proc/self/comm /run/belay/supervisor.mjs x ~/x /tmp/x /dev/shm/x";
  expect(await output(writable(paths))).toBe("x\n/home/sandbox/x\n/tmp/x\n/dev/shm/x\n");
});

test("the rest of the host is absent", async () => {
  const other = tempFolder();
  const { output } = await openSession();
  const paths = `${other} /etc/shadow /etc/ssh /etc/ssl/private /var/run /var/lib`;
  expect(await output(`for path in ${paths}; do [ -e $path ] && echo $path; done`)).toBe("");
  expect(await output("tail -n +2 /proc/net/route")).toBe("");
});

test("a session's commands share /tmp and a loopback; a later session finds only HOME and the workspace", async () => {
  const first = await openSession();
  await first.run(
    `node -e 'http.createServer((_, r) => r.end("hi")).listen(8080, () => fs.writeFileSync("/tmp/up", ""))' &`,
  );
  const fetchIt = `node -e 'fetch("http://localhost:8080").then((r) => r.text()).then(console.log)'`;
  expect(await first.output(`until [ -e /tmp/up ]; do sleep 0.02; done; touch ~/kept; ${fetchIt}`)).toBe("hi\n");
  const later = await openSession({ workspace: first.workspace, home: first.home });
  expect(await later.output("ls ~/kept; [ -e /tmp/up ] || echo gone")).toBe("/home/sandbox/kept\ngone\n");
});

test("the workspace becomes the commands' own, but not what its symlinks lead to", async () => {
  const outside = writeTree(tempFolder(), { file: "" });
  const workspace = writeTree(tempFolder(), { "deep/file": "", link: `-> ${outside}` });
  const { output } = await openSession({ workspace });
  expect(await output(writable("deep/file deep/new"))).toBe("deep/file\ndeep/new\n");
  expect([statSync(outside).uid, statSync(join(outside, "file")).uid]).toEqual([
    process.getuid?.(),
    process.getuid?.(),
  ]);
});

test("read-only paths cannot be changed, replaced or moved aside", async () => {
  const workspace = writeTree(tempFolder(), { "a/b/test": "kept", "a/b/free": "", "-odd name\n/x": "kept" });
  const { run, output } = await openSession({ workspace, readOnly: ["a/b/test", "-odd name\n", "-odd name\n/x"] });
  for (const script of [
    "echo > a/b/test",
    "rm a/b/test",
    "mv a/b a/c",
    "mv a c",
    "ln a/b/test a/b/l",
    "touch ./-odd*/x",
  ]) {
    expect((await run(script)).exitCode, script).not.toBe(0);
  }
  expect(await output(writable("a/b/free a/b/new"))).toBe("a/b/free\na/b/new\n");
  expect(readFileSync(join(workspace, "a/b/test"), "utf8")).toBe("kept");
});

test("read-only paths that are missing or lead out of the workspace are skipped", async () => {
  const outside = writeTree(tempFolder(), { secret: "private" });
  const workspace = writeTree(tempFolder(), { link: `-> ${outside}`, file: `-> ${outside}/secret` });
  const readOnly = ["missing", "link", "link/secret", "file", outside, "..", "nul\0"];
  const { output } = await openSession({ workspace, readOnly });
  expect(await output(`cat file link/secret ${outside}/secret 2>/dev/null; ls`)).toBe("file\nlink\n");
});

test("hundreds of read-only paths work, and thousands are refused with the fix", async () => {
  const names = Array.from({ length: MAX_READ_ONLY_MOUNTS + 1 }, (_, index) => `t/${index}`);
  const workspace = writeTree(tempFolder(), Object.fromEntries(names.map((name) => [name, ""])));
  const { output } = await openSession({ workspace, readOnly: names.slice(0, 400) });
  expect(await output(writable("t/0 t/399 t/400"))).toBe("t/400\n");
  await expect(openSession({ workspace, readOnly: names })).rejects.toThrow("Protect whole folders");
});
