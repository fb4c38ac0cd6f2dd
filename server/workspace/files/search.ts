import { messageOf } from "@/server/base/errors";
import type { OpenFolder } from "../disk/open-folder";
import { contentOf, withFile, withParent } from "../disk/reach";
import { walk, type Found } from "../disk/walk";
import { describeSize } from "../limits";
import type { RawPath } from "../paths";
import { showPath } from "./list";
import { Matcher } from "./matcher";
import { MAX_OUTPUT_BYTES, missing, operate, refuse, succeed, whyNotText, type FileResult } from "./operation";

const MAX_PATTERN_CHARACTERS = 2000;
const MAX_SEARCH_MS = 20_000;
const MAX_SEARCHED_FILE_BYTES = 8 * 1024 * 1024;
const MAX_HITS = 500;
const BATCH_BYTES = 1024 * 1024;

/** Lines that match a JavaScript regular expression. An ignored path is searched only when it is the one given. */
export async function searchFiles(
  folder: string,
  { pattern, path = "." }: { pattern: string; path?: string },
  timeLimitMs: number = MAX_SEARCH_MS,
): Promise<FileResult> {
  if (pattern === "" || pattern.length > MAX_PATTERN_CHARACTERS) {
    return refuse(`pattern must have 1 to ${MAX_PATTERN_CHARACTERS} characters.`);
  }
  let expression: RegExp;
  try {
    expression = compile(pattern);
  } catch (error) {
    return refuse(`${messageOf(error)}. Put a backslash before a character such as ( or [ to match it literally.`);
  }
  return operate(folder, path, async (root, raw) => {
    if (raw !== "" && !(await withParent(root, raw, (parent, name) => parent.stat(name)))) return missing(raw);
    const matcher = new Matcher(expression);
    try {
      return await search(root, raw, matcher, timeLimitMs);
    } finally {
      await matcher.close();
    }
  });
}

function compile(pattern: string): RegExp {
  // Models write the prefix that most other dialects have for ignoring case.
  const [source, flags] = pattern.startsWith("(?i)") ? [pattern.slice("(?i)".length), "i"] : [pattern, ""];
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Unicode mode has `\p{L}`, but refuses harmless escapes such as `\-`.
    return new RegExp(source, flags);
  }
}

async function search(root: OpenFolder, start: RawPath, matcher: Matcher, timeLimitMs: number): Promise<FileResult> {
  const signal = AbortSignal.timeout(timeLimitMs);
  const lines: string[] = [];
  let outputBytes = 0;
  let batch = { paths: [] as RawPath[], texts: [] as string[], bytes: 0 };
  let largeFiles = 0;
  let ending: "full" | "slow" | undefined;

  async function matchBatch(): Promise<void> {
    const { paths, texts } = batch;
    batch = { paths: [], texts: [], bytes: 0 };
    const hits = await matcher.match(texts, MAX_HITS + 1, signal);
    if (!hits) ending = "slow";
    for (const hit of hits ?? []) {
      const line = `${showPath(paths[hit.file] ?? "")}:${hit.line}: ${hit.text}`;
      outputBytes += Buffer.byteLength(line) + 1;
      if (outputBytes > MAX_OUTPUT_BYTES || lines.length === MAX_HITS) ending = "full";
      else lines.push(line);
    }
  }

  async function visit({ parent, name, path }: Found): Promise<void> {
    await withFile(parent, name, (file) => {
      if (file.stats.size > MAX_SEARCHED_FILE_BYTES) return void largeFiles++;
      const content = contentOf(file);
      if (whyNotText(content)) return;
      batch.paths.push(path);
      batch.texts.push(content.toString().replace(/^\ufeff/, ""));
      batch.bytes += content.length;
    });
    if (batch.bytes >= BATCH_BYTES) await matchBatch();
  }

  await walk(root, { only: [start], force: true, visit, isDone: () => ending !== undefined || signal.aborted });
  if (!ending) await matchBatch();

  const tooSlow = `The search was stopped after at most ${timeLimitMs / 1000} s. Use a simpler pattern or a narrower path.`;
  if (ending === "slow" && lines.length === 0) return refuse(tooSlow);
  if (lines.length === 0) lines.push("No matches.");
  if (ending)
    lines.push(ending === "slow" ? `[${tooSlow}]` : "[There are more matches. Narrow the pattern or the path.]");
  if (largeFiles > 0) lines.push(`[Files over ${describeSize(MAX_SEARCHED_FILE_BYTES)} were skipped: ${largeFiles}.]`);
  return succeed(lines.join("\n"));
}
