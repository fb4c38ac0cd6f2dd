import { MessageSquare } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import { StatusText } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { Code, Verbatim } from "@/components/ui/text";
import { counted } from "@/server/receipt/figures";
import type { Change } from "@/server/run/values";
import { DiffLines } from "./diff-lines";
import { fileDiffs, type FileDiff } from "./file-diffs";
import type { FileNotes, NotesOf } from "./notes";

const MAX_OPEN_FILE_LINES = 400;
const MAX_OPEN_FILES = 25;

export interface PatchOptions {
  allOpen?: boolean;
  /** Every line of every file, as on paper, where nothing can be opened. */
  isWhole?: boolean;
  notesOf?: NotesOf;
}

/** Big files, and all files of a wide patch after the first ones, start closed unless `allOpen` is set. */
export function PatchView({ patch, isWhole, allOpen = isWhole, notesOf }: PatchOptions & { patch: string }): ReactNode {
  const files = useMemo(() => fileDiffs(patch), [patch]);
  return (
    <div className="grid grid-cols-1 gap-3">
      {files.map((file, index) =>
        "path" in file ? (
          <File
            key={`${file.change} ${file.path}`}
            file={file}
            notes={notesOf?.(file)}
            first={isWhole ? Infinity : undefined}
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

interface FileProps {
  file: FileDiff;
  startsOpen: boolean;
  first: number | undefined;
  notes: FileNotes | undefined;
}

function File({ file, startsOpen, first, notes }: FileProps): ReactNode {
  const summary = (
    <>
      <span className="min-w-0 grow">
        <ChangeName {...file} />
        {file.mode && <span className="text-xs text-muted">, {file.mode}</span>}
      </span>
      {notes && notes.count > 0 && (
        <StatusText label={counted(notes.count, "comment")} tone="accent" icon={MessageSquare} />
      )}
      <span className="shrink-0 space-x-1.5 font-mono text-xs">
        {file.binary && <span className="text-muted">binary</span>}
        {file.added > 0 && <span className="text-good">+{file.added}</span>}
        {file.removed > 0 && <span className="text-bad">−{file.removed}</span>}
      </span>
    </>
  );
  return (
    <div data-file={file.path} className="panel">
      <Disclosure summary={summary} startsOpen={startsOpen || Boolean(notes?.count)} className="break-after-avoid">
        {file.lines.length > 0 ? (
          <DiffLines lines={file.lines} path={file.path} first={first} notes={notes} />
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
