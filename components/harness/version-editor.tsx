import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { FileCode } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { useRef, useState, type ReactNode } from "react";
import { useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import type { Outputs } from "@/components/api/outputs";
import { useSettled } from "@/components/contract/use-checked";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Notice } from "@/components/ui/notice";
import { setQuery } from "@/components/ui/query";
import { Empty } from "@/components/ui/states";
import { oneLine } from "@/server/base/visible";
import { COMPONENT_NAMES, componentOf, COMPONENTS } from "@/server/harness/components";
import { counted } from "@/server/receipt/figures";
import { FileList } from "./file-list";
import { BuiltInText, FilePanel, type Problems } from "./file-panel";
import { SaveDialog } from "./save-dialog";
import { changeOf, shownFiles, unsavedOn, type Opened, type Unsaved } from "./use-edits";

interface Props {
  opened: Opened;
  isCurrent: boolean;
  unsaved: Unsaved | undefined;
  /** Without it, the version is read-only. */
  onChange: ((unsaved: Unsaved | undefined) => void) | undefined;
}

export function VersionEditor({ opened, isCurrent, unsaved, onChange }: Props): ReactNode {
  const texts = unsaved?.texts ?? {};
  const files = shownFiles(opened, texts);
  const wanted = useSearchParams().get("path");
  const [first] = COMPONENT_NAMES.flatMap((name) => files.filter(({ path }) => componentOf(path) === name));
  const file = files.find(({ path }) => path === wanted) ?? first;
  const checked = useCheck(unsaved);
  const report = unsaved && checked.data;
  const [discards, setDiscards] = useState(0);

  const panel = useRef<HTMLDivElement>(null);
  const open = (path: string): void => {
    setQuery({ path }, "replace");
    // On a phone the file is below the list.
    panel.current?.scrollIntoView({ block: "nearest" });
  };
  const edit = (path: string, text: string | null | undefined): void => {
    const { [path]: _before, ...others } = texts;
    onChange?.(unsavedOn(opened, text === undefined ? others : { ...others, [path]: text }));
  };
  const add = ({ path, text }: { path: string; text: string }): void => {
    if (!files.some((each) => each.path === path)) edit(path, text);
    open(path);
  };
  const discard = (): void => {
    onChange?.(undefined);
    setDiscards(discards + 1);
  };
  return (
    <div className="grid grid-cols-1 items-start gap-4 md:grid-cols-[16rem_minmax(0,1fr)]">
      <FileList files={files} open={file?.path} onOpen={open} onAdd={onChange && add} />
      <div ref={panel} className="grid scroll-mt-16 grid-cols-1 gap-3">
        {unsaved && (
          <div className="flex flex-wrap items-center gap-2">
            <output className="grow text-sm text-muted">{counted(Object.keys(texts).length, "unsaved file")}</output>
            <Confirm
              trigger={<Button variant="quiet">Discard</Button>}
              title="Give up your unsaved changes?"
              lead={`The files go back to those of version ${opened.number}.`}
              action="Give them up"
              onConfirm={discard}
            />
            <SaveDialog {...{ opened, unsaved, isCurrent }} isFaulty={report?.valid === false} onSaved={discard} />
          </div>
        )}
        {unsaved && checked.error && <Notice tone="bad">{explain(checked.error)}</Notice>}
        {file ? (
          <FilePanel
            key={`${file.path} ${discards}`}
            file={file}
            problems={report?.problems}
            onEdit={onChange && ((text) => edit(file.path, text))}
          />
        ) : (
          <>
            <Empty icon={FileCode} title="This version has no files">
              Its runs get Belay’s own prompt and tools.{" "}
              {onChange ? "Add a file to one of the components." : "A lead can add to them."}
            </Empty>
            <div className="panel empty:hidden">
              <BuiltInText path={COMPONENTS.system_prompt.home} startsOpen />
            </div>
          </>
        )}
        <Remarks tone="bad" remarks={report?.problems} />
        <Remarks tone="warn" remarks={report?.warnings} />
      </div>
    </div>
  );
}

/** Has the server check the change whenever typing pauses. */
function useCheck(unsaved: Unsaved | undefined): UseQueryResult<Outputs["harness"]["check"]> {
  const client = useTRPCClient();
  const settled = useSettled(unsaved ? JSON.stringify(changeOf(unsaved)) : "");
  return useQuery({
    queryKey: ["checked", "harness", settled],
    queryFn: () => client.harness.check.mutate(JSON.parse(settled) as ReturnType<typeof changeOf>),
    enabled: settled !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

function Remarks({ tone, remarks = [] }: { tone: "bad" | "warn"; remarks: Problems | undefined }): ReactNode {
  const lines = remarks.map(({ path, line, reason }) => oneLine(`${path}${line ? `, line ${line}` : ""}: ${reason}`));
  return lines.length > 0 && <Notice tone={tone}>{lines.join("\n")}</Notice>;
}
