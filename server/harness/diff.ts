import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { componentOf, type Component } from "./components";
import { textOf, type HarnessFile } from "./files";

/** Beyond this, finding the shortest diff takes too long, and the file is shown as replaced whole. */
const MAX_EDITS = 2000;

export interface FileChange {
  path: string;
  change: "added" | "modified" | "deleted";
  component: Component | undefined;
}

/** What differs between two sets of files, and the same as a patch in git's format. */
export function diffOf(before: HarnessFile[], after: HarnessFile[]): { changes: FileChange[]; patch: string } {
  const paths = [...new Set([...before, ...after].map(({ path }) => path))].toSorted();
  const pairs = paths
    .map((path) => ({
      path,
      old: before.find((file) => file.path === path),
      now: after.find((file) => file.path === path),
    }))
    .filter(({ old, now }) => old?.executable !== now?.executable || !hasSameBytes(old, now));
  return {
    changes: pairs.map(({ path, old, now }) => ({
      path,
      change: old && now ? "modified" : old ? "deleted" : "added",
      component: componentOf(path),
    })),
    patch: pairs.map(({ path, old, now }) => patchOf(path, old, now)).join(""),
  };
}

function hasSameBytes(old: HarnessFile | undefined, now: HarnessFile | undefined): boolean {
  return old !== undefined && now !== undefined && Buffer.compare(old.bytes, now.bytes) === 0;
}

function patchOf(path: string, old: HarnessFile | undefined, now: HarnessFile | undefined): string {
  const [from, to] = [old ? `a/${path}` : "/dev/null", now ? `b/${path}` : "/dev/null"];
  const head = [`diff --git a/${path} b/${path}`, ...modeLines(old, now), ""].join("\n");
  if (hasSameBytes(old, now)) return head;
  const [was, is] = [old, now].map((file) => (file ? textOf(file) : ""));
  if (was === undefined || is === undefined) return `${head}Binary files ${from} and ${to} differ\n`;
  // Other line ends or a BOM are shown only when they are all that changed.
  const [a = "", b = ""] =
    was === is ? [old, now].map((file) => file && Buffer.from(file.bytes).toString()) : [was, is];
  if (a === b) return head;
  const options = { context: 3, maxEditLength: MAX_EDITS, headerOptions: FILE_HEADERS_ONLY };
  return head + (createTwoFilesPatch(from, to, a, b, undefined, undefined, options) ?? replacement(from, to, a, b));
}

function modeLines(old: HarnessFile | undefined, now: HarnessFile | undefined): string[] {
  const [was, is] = [old, now].map((file) => (file?.executable ? "100755" : "100644"));
  if (!old) return [`new file mode ${is}`];
  if (!now) return [`deleted file mode ${was}`];
  return was === is ? [] : [`old mode ${was}`, `new mode ${is}`];
}

function replacement(from: string, to: string, was: string, is: string): string {
  const [old = [], now = []] = [was, is].map((text) => (text === "" ? [] : text.replace(/\n$/, "").split("\n")));
  const [gone, come] = [old, now].map(({ length }) => `${Math.min(1, length)},${length}`);
  const lines = [...old.map((line) => `-${line}`), ...now.map((line) => `+${line}`)];
  return `--- ${from}\n+++ ${to}\n@@ -${gone} +${come} @@\n${lines.join("\n")}\n`;
}
