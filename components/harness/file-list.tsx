import { clsx } from "clsx";
import { Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { oneLine } from "@/server/base/visible";
import { COMPONENT_NAMES, componentOf, COMPONENTS, type Component } from "@/server/harness/components";
import { newFile, STARTERS } from "./starters";
import type { ShownFile } from "./use-edits";

type Add = (file: { path: string; text: string }) => void;

interface Props {
  files: ShownFile[];
  open: string | undefined;
  onOpen(path: string): void;
  onAdd: Add | undefined;
}

export function FileList({ files, open, onOpen, onAdd }: Props): ReactNode {
  return (
    <nav aria-label="Files" className="panel divide-y">
      {COMPONENT_NAMES.map((component) => {
        const { title, home } = COMPONENTS[component];
        const own = files.filter(({ path }) => componentOf(path) === component);
        const isFolder = home.endsWith("/");
        return (
          <div key={component} className="p-1">
            <div className="flex min-h-8 items-center justify-between pl-2">
              <h2 className={clsx("text-sm font-medium", own.length === 0 && "text-muted")}>{title}</h2>
              {onAdd && (isFolder || own.length === 0) && <AddFile component={component} onAdd={onAdd} />}
            </div>
            {own.map(({ path, change }) => (
              <button
                key={path}
                type="button"
                aria-current={path === open || undefined}
                onClick={() => onOpen(path)}
                className={clsx(
                  "flex min-h-8 w-full items-center justify-between gap-2 rounded-md px-2 py-1 text-left text-xs",
                  path === open ? "bg-accent-soft text-accent" : "hover:bg-wash",
                )}
              >
                <span className={clsx("min-w-0 font-mono break-all", change === "removed" && "line-through")}>
                  {oneLine(isFolder ? path.slice(home.length) : path)}
                </span>{" "}
                {change && <span className="shrink-0">{change}</span>}
              </button>
            ))}
          </div>
        );
      })}
    </nav>
  );
}

function AddFile({ component, onAdd }: { component: Component; onAdd: Add }): ReactNode {
  const [name, setName] = useState<string>();
  const { title, home } = COMPONENTS[component];
  const { about, example } = STARTERS[component];
  const add = (): void => {
    onAdd(newFile(component, home, name ?? ""));
    setName(undefined);
  };
  const look = { variant: "quiet", "aria-label": `Add to ${title}`, icon: <Plus /> } as const;
  if (!example) return <Button {...look} onClick={add} />;
  const hasFolders = STARTERS[component].path(example).split("/").length > 2;
  return (
    <Dialog
      trigger={<Button {...look} />}
      title={`Add to ${title}`}
      lead={about}
      open={name !== undefined}
      onOpenChange={(isOpen) => setName(isOpen ? "" : undefined)}
    >
      <form
        className="grid gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          add();
        }}
      >
        <Field
          label="Name"
          hint={`Such as ${example}${hasFolders ? `, or ${example}/run.sh for a file beside one that exists` : ""}.`}
          required
          autoComplete="off"
          value={name ?? ""}
          onChange={(event) => setName(event.target.value)}
        />
        <DialogActions>
          <Button type="submit" variant="primary">
            Add
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
