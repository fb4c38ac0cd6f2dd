import { useId, type ReactNode } from "react";
import { CONTROL } from "@/components/ui/field";
import { oneLine, visible } from "@/server/base/visible";
import { describeType, type Parameter, type Parameters, type ParameterValue } from "@/server/contract/parameters";

/** What is in the fields, by name. An empty one gives no value. */
export type Typed = Record<string, string>;

export function typedOf(values: Record<string, ParameterValue> = {}): Typed {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, [value].flat().join("\n")]));
}

export function givenOf(declared: Parameters, typed: Typed): Record<string, string | string[]> {
  return Object.fromEntries(
    Object.entries(declared).flatMap(([name, { type }]) => {
      const text = typed[name] ?? "";
      const items = text.split("\n").flatMap((line) => line.trim() || []);
      return text.trim() === "" ? [] : [[name, type === "list" ? items : text]];
    }),
  );
}

export function ParameterFields({
  declared,
  typed,
  problems = [],
  onChange,
}: {
  declared: Parameters;
  typed: Typed;
  problems?: { name: string; message: string }[];
  onChange(name: string, text: string): void;
}): ReactNode {
  return Object.entries(declared).map(([name, parameter]) => (
    <ParameterField
      key={name}
      name={name}
      parameter={parameter}
      value={typed[name] ?? ""}
      problem={problems.find((each) => each.name === name)?.message}
      onChange={(text) => onChange(name, text)}
    />
  ));
}

function ParameterField({
  name,
  parameter,
  value,
  problem,
  onChange,
}: {
  name: string;
  parameter: Parameter;
  value: string;
  problem: string | undefined;
  onChange(text: string): void;
}): ReactNode {
  const id = useId();
  const { type, description, required, default: usual } = parameter;
  const options = type === "boolean" ? ["true", "false"] : type === "choice" ? parameter.options : undefined;
  const fallback = usual === undefined ? undefined : `Default: ${oneLine([usual].flat().join(", "), 60) || "empty"}`;
  const shared = {
    id,
    value,
    "aria-invalid": problem !== undefined,
    "aria-describedby": `${id}-hint`,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  const look = `${CONTROL} aria-invalid:border-bad`;
  const kind = `${describeType(parameter)}${type === "list" ? ", one on each line" : ""}`;
  return (
    <div className="grid grid-cols-1 content-start gap-1.5">
      <div className="flex items-baseline justify-between gap-2">
        <label htmlFor={id} className="font-mono text-sm font-medium">
          {name}
        </label>
        {(!required || fallback) && <span className="text-xs text-muted">Optional</span>}
      </div>
      {options ? (
        <select {...shared} className={`${look} h-10 sm:h-9`}>
          <option value="">{fallback ?? "Choose…"}</option>
          {[...new Set([...options, value])].filter(Boolean).map((option) => (
            <option key={option} value={option}>
              {oneLine(option)}
            </option>
          ))}
        </select>
      ) : type === "text" || type === "list" ? (
        <textarea
          {...shared}
          rows={1}
          placeholder={fallback}
          className={`${look} field-sizing-content max-h-60 min-h-9 py-1.5`}
        />
      ) : (
        <input {...shared} autoComplete="off" placeholder={fallback} className={`${look} h-10 sm:h-9`} />
      )}
      <p id={`${id}-hint`} className={problem ? "text-xs text-bad" : "text-xs text-muted"}>
        {visible(problem ?? description ?? `Give ${kind}.`)}
        {!problem && description && type === "list" && " One on each line."}
      </p>
    </div>
  );
}
