import { clsx } from "clsx";
import { Plus, X } from "lucide-react";
import { useId, useState, type KeyboardEvent, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { CONTROL } from "@/components/ui/field";
import { oneLine } from "@/server/base/visible";

const BOX = `${CONTROL} min-h-10 sm:min-h-8 sm:text-sm`;
const CODE = "font-mono sm:text-xs!";

interface Written {
  value: string;
  /** Called when the field is left, or on Enter, so that one change is one step to undo. */
  onChange(value: string): void;
  placeholder?: string | undefined;
  isCode?: boolean;
}

function TextBox({ value, onChange, placeholder, isCode, ...naming }: Written & Record<string, unknown>): ReactNode {
  const [typed, setTyped] = useState<string>();
  const commit = (): void => {
    if (typed !== undefined && typed.trim() !== value.trim()) onChange(typed.trim());
    setTyped(undefined);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) commit();
    else if (event.key === "Escape" && typed !== undefined) setTyped(undefined);
    else return;
    event.preventDefault();
  };
  return (
    <textarea
      {...naming}
      rows={1}
      value={typed ?? value.trimEnd()}
      placeholder={placeholder}
      spellCheck={!isCode}
      autoCapitalize={isCode ? "off" : undefined}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={commit}
      onKeyDown={onKeyDown}
      className={clsx(BOX, "block field-sizing-content resize-none py-2 sm:py-1.25 sm:leading-5", isCode && CODE)}
    />
  );
}

function Labelled({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string | undefined;
  children(naming: { id: string; "aria-describedby": string | undefined }): ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <div className="grid min-w-0 grid-cols-1 content-start gap-1">
      <label htmlFor={id} className="text-xs font-medium">
        {label}
      </label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, ...written }: Written & { label: string; hint?: string }): ReactNode {
  return (
    <Labelled label={label} hint={hint}>
      {(naming) => <TextBox {...written} {...naming} />}
    </Labelled>
  );
}

interface Chosen {
  value: string;
  options: readonly string[];
  /** What no choice means. Without it, there must be one. */
  none?: string;
  onChange(value: string): void;
}

function ChoiceBox({ value, options, none, onChange, ...naming }: Chosen & Record<string, unknown>): ReactNode {
  return (
    <select {...naming} value={value} onChange={({ target }) => onChange(target.value)} className={BOX}>
      {(none !== undefined || value === "") && <option value="">{none}</option>}
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option} value={option}>
          {oneLine(option)}
        </option>
      ))}
    </select>
  );
}

export function ChoiceField({ label, hint, ...chosen }: Chosen & { label: string; hint?: string }): ReactNode {
  return (
    <Labelled label={label} hint={hint}>
      {(naming) => <ChoiceBox {...chosen} {...naming} />}
    </Labelled>
  );
}

export function Tick({
  label,
  isOn,
  onChange,
}: {
  label: string;
  isOn: boolean;
  onChange(isOn: boolean): void;
}): ReactNode {
  return (
    <label className="flex min-h-8 items-center gap-2 text-sm sm:min-h-6">
      <input
        type="checkbox"
        checked={isOn}
        onChange={({ target }) => onChange(target.checked)}
        className="size-4 shrink-0 accent-accent-solid"
      />
      {label}
    </label>
  );
}

export function Group({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const id = useId();
  return (
    <fieldset aria-labelledby={id} className="grid min-w-0 grid-cols-1 gap-2.5 border-t p-3 first:border-t-0">
      <h3 id={id} className="text-xs font-semibold tracking-wider text-muted uppercase">
        {title}
      </h3>
      {children}
    </fieldset>
  );
}

/** The entries of a map. With `options`, each value is one of them. */
export function Pairs({
  noun,
  pairs,
  options,
  onAdd,
  onRename,
  onChange,
}: {
  noun: string;
  pairs: [name: string, value: string][];
  options?: readonly string[];
  onAdd(name: string): void;
  onRename(from: string, to: string): void;
  /** An empty value removes the entry. */
  onChange(name: string, value: string): void;
}): ReactNode {
  const free = (number: number): string => {
    const name = number === 1 ? noun : `${noun}_${number}`;
    return pairs.some(([taken]) => taken.toLowerCase() === name) ? free(number + 1) : name;
  };
  return (
    <>
      {pairs.map(([name, value], at) => {
        const box = { value, onChange: (next: string) => onChange(name, next), "aria-label": oneLine(name) };
        return (
          <div key={at} className="grid grid-cols-[minmax(0,1fr)_minmax(0,1fr)_auto] items-start gap-1">
            <div className={clsx(!options && "col-span-2")}>
              <TextBox
                isCode
                aria-label={`Name of ${noun} ${at + 1}`}
                value={name}
                onChange={(to) => onRename(name, to)}
              />
            </div>
            {options && <ChoiceBox {...box} options={options} />}
            <Button
              variant="quiet"
              aria-label={`Remove ${oneLine(name)}`}
              icon={<X />}
              onClick={() => onChange(name, "")}
              className="px-2!"
            />
            {!options && (
              <div className="col-span-2 flex items-baseline gap-1.5 text-muted *:last:text-ink">
                <span aria-hidden>=</span>
                <TextBox isCode {...box} />
              </div>
            )}
          </div>
        );
      })}
      <Button icon={<Plus />} onClick={() => onAdd(free(1))} className="justify-self-start">
        Add {/^[aeiou]/.test(noun) ? "an" : "a"} {noun}
      </Button>
    </>
  );
}
