import { useMemo, type ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import { visible } from "@/server/base/visible";
import { openForEditing, removeAt, setAt } from "@/server/contract/edit";
import type { Problem, Span } from "@/server/contract/findings";
import { AddControls } from "./add-controls";
import { ControlView, type Editing } from "./control-view";
import { controlsOf, labelOf } from "./controls";

interface Props {
  text: string;
  problems: Problem[];
  onChange(text: string): void;
  onRemove(text: string, what: string): void;
}

/** The contract as fields. Each change is an edit of the text, in place. */
export function FormView({ text, problems, onChange, onRemove }: Props): ReactNode {
  const opened = useMemo(() => openForEditing(text), [text]);
  if (!opened.ok) {
    return (
      <div className="p-3">
        <Notice tone="warn">The form cannot show this text. Mend it in the YAML. {visible(opened.cause)}</Notice>
      </div>
    );
  }
  const lines = opened.text.split("\n");
  const placed = problems.map(({ line, column, message }) => ({
    message,
    at: lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, column - 1),
  }));
  const editing: Editing = {
    set: (path, value) => onChange(setAt(text, path, value)),
    remove: (path) => onRemove(removeAt(text, path), labelOf(path)),
    problemIn: ([start, end]: Span) => placed.find(({ at }) => at >= start && at < end)?.message,
  };
  const root = controlsOf(opened);
  return (
    <div className="divide-y *:p-3">
      {root.controls.map((control) => (
        <ControlView key={control.path.join()} control={control} editing={editing} />
      ))}
      <AddControls control={root} onAdd={editing.set} />
    </div>
  );
}
