import { clsx } from "clsx";
import { Plus, Redo2, Settings2, Trash2, Undo2 } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { useState, type KeyboardEvent, type ReactNode } from "react";
import { ViewSwitch } from "@/components/contract/view-switch";
import { Button } from "@/components/ui/button";
import { Menu, MenuItem } from "@/components/ui/menu";
import { setQuery } from "@/components/ui/query";
import { oneLine, visible } from "@/server/base/visible";
import type { Problem } from "@/server/contract/findings";
import { STAGE_KINDS, type StageKind } from "@/server/workflow/definition";
import { Canvas, type Editing } from "../graph/canvas";
import { KIND } from "../looks";
import { SidePanel } from "../side-panel";
import { drawn, problemsOf } from "./drawn";
import { HeadForm } from "./head-form";
import { addStage, connect, disconnect, removeStage, renameStage, setLoop } from "./stage-edits";
import { StageForm } from "./stage-form";
import type { Workbench } from "./use-workbench";

const VIEWS = { graph: "Graph", yaml: "YAML" };
const GRID = {
  graph: "lg:grid-cols-[11fr_10fr] lg:grid-rows-1",
  form: "lg:grid-cols-[11fr_10fr] lg:grid-rows-[minmax(0,3fr)_minmax(0,2fr)]",
  yaml: "lg:grid-rows-1",
};

interface Props {
  bench: Workbench;
  problems: Problem[];
  mayEdit: boolean;
  /** The YAML editor. */
  children: ReactNode;
}

/** The graph, the form of what is chosen in it, and the text. A narrow screen shows the graph or the text. */
export function Panes({ bench, problems, mayEdit, children }: Props): ReactNode {
  const { sketch, chosen, change, isStale } = bench;
  const view = useSearchParams().get("view") === "yaml" ? "yaml" : "graph";
  const [opened, setOpened] = useState<"stage" | "head">();
  // An open panel stays, or the text would move under the pointer. With no stage to show, it has the settings.
  const form = view === "graph" && opened ? (chosen ? opened : "head") : undefined;
  const isEditable = mayEdit && !isStale;

  const choose = (name: string): void => {
    bench.choose(name);
    setOpened("stage");
  };
  const add = (kind: StageKind): void => {
    change((text) => {
      const added = addStage(text, kind, (chosen ?? sketch?.stages.at(-1))?.name);
      choose(added.name);
      return added.text;
    });
  };
  const editing: Editing = {
    connect: (from, to) => change((text) => connect(text, from, to)),
    disconnect: ({ kind, from, to }) =>
      change((text) => (kind === "loop" ? setLoop(text, from, undefined) : disconnect(text, from, to))),
    remove: (name) => change((text) => removeStage(text, name)) && setOpened(undefined),
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const isTyping = (event.target as Element).closest("textarea, .cm-editor");
    if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    (event.shiftKey ? bench.redo : bench.undo)?.();
  };

  return (
    <div role="presentation" onKeyDown={onKeyDown}>
      <div className="flex flex-wrap items-center gap-1.5 border-b p-2">
        <ViewSwitch
          views={VIEWS}
          view={view}
          onChange={(next) => setQuery({ view: next === "yaml" ? next : undefined }, "replace")}
        />
        {mayEdit && <AddMenu isOff={isStale} onAdd={add} />}
        {view === "graph" && (
          <Button icon={<Settings2 />} aria-pressed={form === "head"} onClick={() => setOpened("head")}>
            <span className="max-sm:sr-only">Settings</span>
          </Button>
        )}
        {mayEdit && (
          <div className="ml-auto flex max-sm:*:px-2">
            <Button variant="quiet" aria-label="Undo" icon={<Undo2 />} disabled={!bench.undo} onClick={bench.undo} />
            <Button variant="quiet" aria-label="Redo" icon={<Redo2 />} disabled={!bench.redo} onClick={bench.redo} />
          </div>
        )}
      </div>
      <div className={clsx("grid grid-cols-1 lg:h-[max(34rem,100dvh-14rem)]", GRID[form ? "form" : view])}>
        {view === "graph" && (
          <div
            className={clsx(
              "dotted flex min-h-72 min-w-0 flex-col overflow-y-auto lg:row-span-full lg:border-r",
              form && "max-lg:pb-[50dvh]",
            )}
          >
            {isStale && (
              <p className="sticky top-0 z-10 border-b bg-warn-soft px-3 py-1.5 text-xs">
                The text is not YAML just now. This is the graph as it last was.
              </p>
            )}
            {sketch?.stages.length ? (
              <Canvas
                stages={sketch.stages.map((stage) => drawn(stage, isStale ? [] : problems))}
                chosen={chosen?.name}
                onChoose={choose}
                editing={isEditable ? editing : undefined}
              />
            ) : (
              <p className="m-auto p-6 text-sm text-muted">No stages yet. Add one here, or write it in the YAML.</p>
            )}
          </div>
        )}
        {form && sketch && (
          <SidePanel
            label={form === "head" ? "Settings" : "Stage"}
            className="border-line-strong lg:border-b"
            onClose={() => setOpened(undefined)}
            heading={
              <>
                <h2 className="grow truncate font-semibold">
                  {form === "head" ? "Settings" : oneLine(chosen?.name ?? "")}
                </h2>
                {form === "stage" && chosen && isEditable && (
                  <Button
                    variant="quiet"
                    icon={<Trash2 />}
                    className="px-2!"
                    onClick={() => editing.remove(chosen.name)}
                  >
                    Remove
                  </Button>
                )}
              </>
            }
          >
            <Faults messages={[bench.refusal, ...(form === "stage" && chosen ? problemsOf(chosen, problems) : [])]} />
            <fieldset disabled={!isEditable} className="min-w-0">
              {form === "stage" && chosen ? (
                <StageForm
                  key={sketch.stages.indexOf(chosen)}
                  sketch={sketch}
                  stage={chosen}
                  change={change}
                  onRename={(to) => change((text) => renameStage(text, chosen.name, to)) && bench.choose(to)}
                />
              ) : (
                <HeadForm sketch={sketch} change={change} />
              )}
            </fieldset>
          </SidePanel>
        )}
        <div
          className={clsx(
            "min-h-0 min-w-0 lg:[--editor-height:100%] lg:*:h-full lg:[&_.cm-editor]:h-full",
            view === "graph" && "max-lg:hidden",
          )}
        >
          {children}
        </div>
      </div>
    </div>
  );
}

function AddMenu({ isOff, onAdd }: { isOff: boolean; onAdd(kind: StageKind): void }): ReactNode {
  const trigger = (
    <Button icon={<Plus />} disabled={isOff} aria-label="Add a stage">
      <span className="max-sm:hidden">Add a stage</span>
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      {STAGE_KINDS.map((kind) => {
        const { label, icon: Icon } = KIND[kind];
        return (
          <MenuItem key={kind} onSelect={() => onAdd(kind)}>
            <Icon className="text-muted" /> {label}
          </MenuItem>
        );
      })}
    </Menu>
  );
}

function Faults({ messages }: { messages: ({ message: string } | undefined)[] }): ReactNode {
  return (
    <ul
      aria-live="polite"
      className="sticky top-11 z-10 grid gap-1 border-b bg-bad-soft px-3 py-2 text-xs empty:hidden"
    >
      {messages.map((each, at) => each && <li key={at}>{visible(each.message)}</li>)}
    </ul>
  );
}
