import { useMemo, type ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { Code, Verbatim } from "@/components/ui/text";
import type { Change } from "@/server/run/values";
import { DiffLines } from "./diff-lines";
import { fileDiffs, type FileDiff } from "./file-diffs";

const MAX_OPEN_FILE_LINES = 400;
const MAX_OPEN_FILES = 25;

/** Big files, and all files of a wide patch after the first ones, start closed unless `allOpen` is set. */
export function PatchView({ patch, allOpen = false }: { patch: string; allOpen?: boolean }): ReactNode {
  const files = useMemo(() => fileDiffs(patch), [patch]);
  return (
    <div className="grid grid-cols-1 gap-3">
      {files.map((file, index) =>
        "path" in file ? (
          <File
            key={`${file.change} ${file.path}`}
            file={file}
            startsOpen={
              allOpen || (index < MAX_OPEN_FILES && file.lines.length > 0 && file.lines.length <= MAX_OPEN_FILE_LINES)
            }
          />
        ) : (
          <div key={index} className="grid grid-cols-1 gap-2">
            <Notice tone="warn">
              This part is not a whole diff, so it is shown as text. A line in it says so if bytes were left out.
            </Notice>
            <div className="panel">
              <Verbatim text={file.text} />
            </div>
          </div>
        ),
      )}
    </div>
  );
}

function File({ file, startsOpen }: { file: FileDiff; startsOpen: boolean }): ReactNode {
  const summary = (
    <>
      <span className="min-w-0 grow">
        <ChangeName {...file} />
        {file.mode && <span className="text-xs text-muted">, {file.mode}</span>}
      </span>
      <span className="shrink-0 space-x-1.5 font-mono text-xs">
        {file.binary && <span className="text-muted">binary</span>}
        {file.added > 0 && <span className="text-good">+{file.added}</span>}
        {file.removed > 0 && <span className="text-bad">−{file.removed}</span>}
      </span>
    </>
  );
  return (
    <div className="panel">
      <Disclosure summary={summary} startsOpen={startsOpen}>
        {file.lines.length > 0 ? (
          <DiffLines lines={file.lines} />
        ) : (
          <p className="px-3 py-2 text-sm text-muted">{whyNoLines(file)}</p>
        )}
      </Disclosure>
    </div>
  );
}

export function ChangeName({ path, from, change }: Change): ReactNode {
  return (
    <>
      {from !== undefined && (
        <>
          <Code text={from} className="text-muted" /> <span className="text-muted">→</span>{" "}
        </>
      )}
      <Code text={path} className="mr-1 font-medium" />{" "}
      <span className="text-xs whitespace-nowrap text-muted">{change}</span>
    </>
  );
}

function whyNoLines({ binary, change }: FileDiff): string {
  if (binary) return "A binary file has no lines to show.";
  return change === "added" || change === "deleted" ? "The file is empty." : "Its content is unchanged.";
}
