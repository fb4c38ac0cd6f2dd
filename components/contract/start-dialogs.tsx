import { useInfiniteQuery } from "@tanstack/react-query";
import { FolderOpen, LayoutTemplate } from "lucide-react";
import Link from "next/link";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { MoreButton } from "@/components/ui/more-button";
import { Loaded } from "@/components/ui/states";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { FromRepository, type RepositoryProps } from "./from-repository";
import { TEMPLATES, type Template } from "./templates";

const ROW = "block w-full px-3 py-2 text-left text-sm -outline-offset-2 hover:bg-wash/60";

export function TemplatesDialog({
  onChoose,
  onProposed,
  ...repository
}: RepositoryProps & { onChoose(template: Template): void }): ReactNode {
  const [open, setOpen] = useState(false);
  const choose = (template: Template): void => {
    setOpen(false);
    onChoose(template);
  };
  return (
    <Dialog
      trigger={<Button icon={<LayoutTemplate className="size-3.5" />}>Templates</Button>}
      title="Start from the repository, or a template"
      lead="It takes the place of the editor's text, and keeps your repository and agent."
      open={open}
      onOpenChange={setOpen}
    >
      <FromRepository
        {...repository}
        onProposed={(contract) => {
          setOpen(false);
          onProposed(contract);
        }}
      />
      <div className="panel my-4 divide-y">
        {TEMPLATES.map((template) => (
          <button key={template.title} type="button" className={ROW} onClick={() => choose(template)}>
            <span className="block font-medium">{template.title}</span>{" "}
            <span className="text-muted">{template.summary}</span>
          </button>
        ))}
      </div>
      <DialogActions>{null}</DialogActions>
    </Dialog>
  );
}

export function SavedDialog({ project }: { project: string | undefined }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog
      trigger={<Button icon={<FolderOpen className="size-3.5" />}>Open</Button>}
      title="Open a contract"
      lead="The newest version of each contract that this project has saved or run."
      open={open}
      onOpenChange={setOpen}
    >
      <div className="mb-4">
        <SavedList project={project} onLeave={() => setOpen(false)} />
      </div>
      <DialogActions>{null}</DialogActions>
    </Dialog>
  );
}

function SavedList({ project, onLeave }: { project: string | undefined; onLeave(): void }): ReactNode {
  const list = useInfiniteQuery(
    useTRPC().contracts.list.infiniteQueryOptions({ project }, { getNextPageParam: ({ nextCursor }) => nextCursor }),
  );
  const items = list.data?.pages.flatMap((page) => page.items) ?? [];
  return (
    <Loaded query={list} what="the contracts" rows={2}>
      {() => (
        <>
          <div className="panel divide-y">
            {items.length === 0 && <p className="px-3 py-2 text-sm text-muted">None yet. Save one, or start a run.</p>}
            {items.map(({ name, version, runs, savedAt }) => (
              <Link
                key={name}
                href={`/contracts/new?${new URLSearchParams({ name, version: String(version), ...(project && { project }) })}`}
                onClick={onLeave}
                className={ROW}
              >
                <span className="block font-medium">{oneLine(name)}</span>{" "}
                <span className="text-muted">
                  Version {version}, {counted(runs, "run")}, <TimeAgo at={savedAt} />
                </span>
              </Link>
            ))}
          </div>
          <MoreButton query={list}>Show more</MoreButton>
        </>
      )}
    </Loaded>
  );
}
