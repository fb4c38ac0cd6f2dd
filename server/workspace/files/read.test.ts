import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAX_FILE_BYTES } from "../limits";
import { sh, temporaryFolder } from "../testing/fixtures";
import { MAX_OUTPUT_BYTES } from "./operation";
import { readFile } from "./read";

async function read(content: string | Buffer, options = {}) {
  const result = await readFile(temporaryFolder({ f: content }), { path: "f", ...options });
  return result.ok ? result.output : `refused: ${result.error}`;
}

test("gives the text as it is, or the lines asked for", async () => {
  expect(await read("\ufeffa\r\nb")).toBe("a\r\nb");
  expect(await read("a\nb\nc\n", { offset: 2, limit: 1 })).toBe("b\n[Lines 2-2 of 3. Continue with offset 3.]");
  expect(await read("a\nb\nc\n", { offset: 3 })).toBe("c\n");
  expect(await read("")).toBe("[The file is empty.]");
  expect(await read("a\n", { offset: 2 })).toMatch(/^refused: .*ends at line 1/);
  expect(await read("a\n", { offset: 0 })).toMatch(/^refused: offset/);
});

test("pages through a long file without losing a line", async () => {
  const content = Array.from({ length: 40_000 }, (_, index) => `línea ${index}\n`).join("");
  const folder = temporaryFolder({ f: content });
  let seen = "";
  for (let offset = 1; offset;) {
    const result = await readFile(folder, { path: "f", offset });
    const [text = "", next] = (result.ok ? result.output : "").split(/\[Lines .* offset (\d+)\.\]$/);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MAX_OUTPUT_BYTES);
    seen += text;
    offset = Number(next);
  }
  expect(seen).toBe(content);
});

test("cuts a long line between characters", async () => {
  expect(await read(`a${"😀".repeat(100_000)}\nb`)).toMatch(/^a😀{7499}\n\[Line 1 of 2 is too long.*offset 2\.\]$/u);
});

test("names what it cannot read, and does not wait on a FIFO", async () => {
  const folder = temporaryFolder({ binary: "a\0", huge: "text", "folder/a": "" });
  truncateSync(join(folder, "huge"), MAX_FILE_BYTES + 1);
  sh(folder, "mkfifo pipe");
  const causes = {
    binary: "binary",
    huge: "too large",
    folder: "a folder",
    ".": "a folder",
    pipe: "a pipe",
    no: "exist",
  };
  for (const [path, cause] of Object.entries(causes)) {
    expect(await readFile(folder, { path })).toMatchObject({ ok: false, error: expect.stringContaining(cause) });
  }
});
