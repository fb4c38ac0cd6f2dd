import { Plus } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useState, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { Button } from "@/components/ui/button";
import { CONTROL } from "@/components/ui/field";
import { MenuItem } from "@/components/ui/menu";
import type { Data, Path } from "@/server/contract/edit";
import { labelOf, type Control } from "./controls";

const ADD = "inline-flex h-8 items-center gap-1 rounded-md px-1.5 text-xs font-medium text-accent hover:bg-wash sm:h-6";

interface Props {
  control: Control;
  onAdd(path: Path, value: Data): void;
}

export function AddControls({ control, onAdd }: Props): ReactNode {
  const { additions, path } = control;
  const [chosen, setChosen] = useState<Path>();
  const add = (at: Path, value: Data): void => {
    flushSync(() => onAdd(at, value));
    focusField(at);
  };
  if (control.kind === "group" && control.newEntry !== undefined) {
    const { newEntry, controls } = control;
    const taken = controls.map((each) => String(each.path.at(-1)).toLowerCase());
    return <AddEntry label={labelOf(path)} taken={taken} onAdd={(key) => add([...path, key], newEntry)} />;
  }
  const [first, second] = additions;
  if (!first) return null;
  const name = `Add to ${labelOf(path)}`;
  if (!second) {
    return (
      <div>
        <button
          type="button"
          aria-label={`Add ${first.label} to ${labelOf(path)}`}
          className={ADD}
          onClick={() => add(first.path, first.value)}
        >
          <Plus className="size-3" /> Add {first.label}
        </button>
      </div>
    );
  }
  return (
    <div>
      <DropdownMenu.Root modal={false} onOpenChange={(open) => open && setChosen(undefined)}>
        <DropdownMenu.Trigger aria-label={name} className={ADD}>
          <Plus className="size-3" /> {typeof first.path.at(-1) === "number" ? "Add an item" : "Add a field"}
        </DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content
            align="start"
            collisionPadding={8}
            onCloseAutoFocus={(event) => chosen && focusField(chosen) && event.preventDefault()}
            className="panel z-30 max-h-(--radix-dropdown-menu-content-available-height) w-52 overflow-y-auto p-1 font-mono shadow-lg"
          >
            {additions.map(({ label, path: at, value }) => (
              <MenuItem
                key={label}
                onSelect={() => {
                  setChosen(at);
                  onAdd(at, value);
                }}
              >
                {label}
              </MenuItem>
            ))}
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
    </div>
  );
}

function AddEntry({ label, taken, onAdd }: { label: string; taken: string[]; onAdd(key: string): void }): ReactNode {
  const [typed, setTyped] = useState("");
  const key = typed.trim();
  return (
    <form
      className="flex gap-1.5"
      onSubmit={(event) => {
        event.preventDefault();
        setTyped("");
        onAdd(key);
      }}
    >
      <input
        aria-label={`New name in ${label}`}
        placeholder="A new name"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        className={`${CONTROL} h-10 max-w-48 sm:h-8`}
      />
      <Button type="submit" disabled={key === "" || taken.includes(key.toLowerCase())}>
        Add
      </Button>
    </form>
  );
}

/** The first field at or under the path. False when it has none. */
function focusField(path: Path): boolean {
  const field = [...document.querySelectorAll<HTMLElement>("textarea, select")].find(({ ariaLabel }) =>
    `${ariaLabel} `.startsWith(`${labelOf(path)} `),
  );
  field?.focus();
  return field !== undefined;
}
