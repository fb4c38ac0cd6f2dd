import { expect, test } from "vitest";
import { sh, temporaryFolder } from "../testing/fixtures";
import { listDirectory } from "./list";

test("lists one entry a line, with its kind", async () => {
  const folder = temporaryFolder({ ".git/HEAD": "", "a\nb": "1", é: "12" });
  sh(folder, "mkdir empty; ln -s é link; mkfifo pipe");
  const output = '"a\\nb" (1 byte)\nempty/\nlink -> é\npipe (special file)\né (2 bytes)';
  expect(await listDirectory(folder, { path: "." })).toEqual({ ok: true, output });
  expect(await listDirectory(folder, { path: "empty" })).toEqual({ ok: true, output: "[The folder is empty.]" });
  expect(await listDirectory(folder, { path: "pipe" })).toEqual({ ok: false, error: '"pipe" is not a folder.' });
});

test("says how many entries did not fit", async () => {
  const names = Array.from({ length: 200 }, (_, index) => String(index).padStart(189, "n"));
  const result = await listDirectory(temporaryFolder(Object.fromEntries(names.map((name) => [name, ""]))), {
    path: ".",
  });
  expect(result).toEqual({ ok: true, output: expect.stringMatching(/\n\[50 more entries.*\]$/) });
});
