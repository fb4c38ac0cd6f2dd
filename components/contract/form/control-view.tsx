import { clsx } from "clsx";
import { Trash2, X } from "lucide-react";
import { useId, type ReactNode } from "react";
import { CONTROL } from "@/components/ui/field";
import { oneLine, visible } from "@/server/base/visible";
import type { Data, Path } from "@/server/contract/edit";
import type { Span } from "@/server/contract/findings";
import { AddControls } from "./add-controls";
import { labelOf, type Control } from "./controls";

const MAX_ROWS = 12;

export interface Editing {
  set(path: Path, value: Data): void;
  remove(path: Path): void;
  problemIn(span: Span): string | undefined;
}

interface Props<Kind extends Control["kind"] = Control["kind"]> {
  control: Control & { kind: Kind };
  editing: Editing;
}

export function ControlView({ control, editing }: Props): ReactNode {
  const { path, description, span } = control;
  const step = path.at(-1);
  const isTop = path.length === 1;
  const isItem = typeof step === "number";
  const remove = span && control.kind !== "kept" && (
    <button
      type="button"
      aria-label={`Remove ${labelOf(path)}`}
      title={`Remove ${labelOf(path)}`}
      onClick={() => editing.remove(path)}
      className="grid size-8 shrink-0 place-items-center rounded-md text-muted hover:bg-wash hover:text-ink"
    >
      {isTop || (isItem && control.kind === "group") ? <Trash2 className="size-3.5" /> : <X className="size-3.5" />}
    </button>
  );
  const name = <code className={clsx("text-xs", isTop && "font-semibold")}>{oneLine(String(step), 80)}</code>;
  const body = <Body control={control} editing={editing} />;

  if (isItem) {
    return (
      <div
        className={clsx("flex items-start gap-1", control.kind === "group" && "rounded-md border bg-sunken p-2 pr-0")}
      >
        <div className="min-w-0 grow">{body}</div>
        {remove}
      </div>
    );
  }
  const isBeside = !isTop && control.kind !== "group";
  return (
    <div className={clsx("grid grid-cols-1 gap-x-2", isBeside ? "sm:grid-cols-[7rem_minmax(0,1fr)]" : "gap-y-1")}>
      <div className={clsx("flex items-center gap-2", isBeside ? "sm:h-8" : "min-h-8")}>
        <p className="min-w-0 grow" title={isTop ? undefined : description}>
          {name} {isTop && <span className="ml-1 text-xs text-muted">{description.replaceAll("`", "")}</span>}
        </p>
        {!isBeside && remove}
      </div>
      <div className="flex items-start gap-1">
        <div className={clsx("min-w-0 grow", !isTop && !isBeside && "border-l pl-2 sm:pl-3")}>{body}</div>
        {isBeside && remove}
      </div>
    </div>
  );
}

function Body({ control, editing }: Props): ReactNode {
  if (control.kind === "kept") {
    return (
      <p className="py-1.5 text-xs text-muted">{control.why} It is kept as written, and can be edited in the YAML.</p>
    );
  }
  return (
    <div className="grid grid-cols-1 gap-1.5">
      {control.kind === "text" ? (
        <TextControl control={control} editing={editing} />
      ) : (
        control.controls.map((inner) => <ControlView key={inner.path.at(-1)} control={inner} editing={editing} />)
      )}
      <AddControls control={control} onAdd={editing.set} />
    </div>
  );
}

function TextControl({ control: { path, value, choices, description, span }, editing }: Props<"text">): ReactNode {
  const id = useId();
  const problem = span && editing.problemIn(span);
  const shared = {
    value,
    "aria-label": labelOf(path),
    "aria-invalid": problem !== undefined,
    "aria-describedby": problem && id,
    onChange: ({ target }: { target: { value: string } }) => editing.set(path, target.value),
  };
  return (
    <>
      {choices ? (
        <select {...shared} className={`${CONTROL} h-10 sm:h-8`}>
          {[...new Set([...choices, value])].map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <textarea
          {...shared}
          rows={Math.min(value.split("\n").length, MAX_ROWS)}
          placeholder={path.length > 1 ? description.replaceAll("`", "") : undefined}
          spellCheck={false}
          autoCapitalize="off"
          className={`${CONTROL} field-sizing-content min-h-8 resize-none py-1 aria-invalid:border-bad`}
        />
      )}
      {problem && (
        <p id={id} className="text-xs text-bad">
          {visible(problem)}
        </p>
      )}
    </>
  );
}
