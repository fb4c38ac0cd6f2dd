import { isAscii, isUtf8 } from "node:buffer";
import { boundText } from "@/server/base/bounded-text";
import { contentOf } from "../disk/reach";
import { quotePath, rawBytes } from "../paths";
import { closestLines } from "./nearby";
import { operate, refuse, succeed, whyNotText, withRegularFile, type FileResult } from "./operation";
import { findAnyEndings, findExact, replaceSpans, withLocalEndings, type Span } from "./replace";
import { refuseWrite } from "./write";

const LINES_NAMED = 5;
const BYTES_SEARCHED = 2 * 1024 * 1024;
const CLOSEST_BYTES = 4000;

export async function editFile(
  folder: string,
  input: { path: string; old: string; new: string; all?: boolean },
): Promise<FileResult> {
  if (input.old === "") return refuse("old is empty. Give the text to replace, or use write_file for a whole file.");
  if (input.old === input.new) return refuse("old and new are the same, so there is nothing to change.");
  return operate(folder, input.path, (root, path) =>
    withRegularFile(root, path, (file, parent, name) => {
      const refusal = refuseWrite(path, file.stats.size);
      if (refusal) return refusal;
      const shown = quotePath(path);
      const content = contentOf(file);
      const kind = whyNotText(content);
      if (kind) return refuse(`${shown} is ${kind}, which edit_file cannot change. Use run_command.`);
      if (!isUtf8(content) && !isAscii(Buffer.from(input.old + input.new))) {
        return refuse(`${shown} is not UTF-8, so old and new may hold only ASCII. For other text, use run_command.`);
      }

      // With one character for each byte, whatever the edit does not touch is written back as it was.
      const text = content.toString("latin1");
      const old = Buffer.from(input.old).toString("latin1");
      const replacement = Buffer.from(input.new).toString("latin1");
      // A caller who spells out carriage returns, and gets them right, is taken at their word.
      const literal = `${old}${replacement}`.includes("\r") && text.includes(old);
      const { spans, overlapping } = literal ? findExact(text, old) : findAnyEndings(text, old);
      if (spans.length === 0) return notFound(shown, content, input.old);
      if (!input.all && (spans.length > 1 || overlapping)) {
        const times = spans.length > 1 ? `${spans.length} times` : "more than once";
        const fix = "Include more of the text around it, or set all to true.";
        return refuse(`old matches ${times} in ${shown}, at ${describeLines(text, spans)}. ${fix}`);
      }
      const tooLarge = refuseWrite(path, text.length + spans.length * (replacement.length - old.length));
      if (tooLarge) return tooLarge;

      const edited = replaceSpans(text, spans, literal ? () => replacement : withLocalEndings(text, old, replacement));
      parent.replaceFile(name, rawBytes(edited), file.stats.mode & 0o777);
      const count = spans.length === 1 ? "1 match" : `${spans.length} matches`;
      return succeed(`Replaced ${count} in ${shown}, at ${describeLines(text, spans)}.`);
    }),
  );
}

function notFound(shown: string, content: Buffer, old: string): FileResult {
  const closest = closestLines(content.toString("utf8", 0, BYTES_SEARCHED), old);
  const fix = "copy the text exactly, with its indentation.";
  const help = closest
    ? `These lines, from line ${closest.first}, are the closest as they are now. If they are the ones, ${fix}\n${boundText(closest.lines.join("\n"), CLOSEST_BYTES)}`
    : `Read the file, and ${fix}`;
  return { ok: false, error: `old was not found in ${shown}. ${help}`, missing: "text" };
}

function describeLines(text: string, spans: Span[]): string {
  const lines = new Set(spans.slice(0, LINES_NAMED).map(({ start }) => text.slice(0, start).split("\n").length));
  return `${lines.size === 1 ? "line" : "lines"} ${[...lines].join(", ")}${spans.length > LINES_NAMED ? " and on" : ""}`;
}
