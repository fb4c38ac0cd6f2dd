import { useQuery } from "@tanstack/react-query";
import { useId, type ComponentProps, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { SelectField } from "@/components/ui/select-field";
import { oneLine } from "@/server/base/visible";
import { openForEditing, removeAt, setAt, type Path } from "@/server/contract/edit";
import { TargetValues } from "./target-values";
import { nodeAt, textAt, wayOf, WAYS, type Editing, type Way } from "./written";

const MOST_LISTED = 200;
const PAIR = "grid grid-cols-1 items-start gap-4 sm:grid-cols-2";

const AMONG = {
  labelled: { label: "Labels", hint: "With commas between." },
  comment: { label: "Commands", hint: "The comment must begin with one." },
  build_failed: { label: "Branches", hint: "Names or globs, with commas between." },
};

export function TriggerForm({ text, onChange }: { text: string; onChange(text: string): void }): ReactNode {
  const trpc = useTRPC();
  const contracts = useQuery(trpc.contracts.list.queryOptions({ limit: MOST_LISTED })).data?.items ?? [];
  const workflows = useQuery(trpc.workflows.list.queryOptions({ limit: MOST_LISTED })).data?.items ?? [];
  const opened = openForEditing(text);
  if (!opened.ok || opened.shared.length > 0) {
    return (
      <div className="p-4">
        <Notice tone="warn">Edit this one as YAML. {opened.ok ? "It uses anchors." : opened.cause}</Notice>
      </div>
    );
  }
  const { tree } = opened;
  const without = (source: string, path: Path): string => (nodeAt(tree, path) ? removeAt(source, path) : source);
  const editing: Editing = {
    tree,
    set: (path, value, staysEmpty) =>
      onChange(value === "" && !staysEmpty ? without(text, path) : setAt(text, path, value)),
  };
  const kind = nodeAt(tree, ["workflow"]) ? "workflow" : "contract";
  const target = textAt(tree, [kind]);
  const startsOf = (chosen: string): void => {
    const [next = "contract", name = ""] = chosen.split(/ (.*)/s);
    // Values and a version belong to what it started before.
    const stale = [kind, "version", "parameters", "with"].filter((key) => key !== next);
    onChange(
      setAt(
        stale.reduce((source, key) => without(source, [key]), text),
        [next],
        name,
      ),
    );
  };
  const way = wayOf(tree);
  return (
    <div className="grid grid-cols-1 gap-4 p-4">
      <div className={PAIR}>
        <Field
          label="Name"
          value={textAt(tree, ["name"])}
          onChange={({ target: { value } }) => onChange(setAt(text, ["name"], value))}
        />
        <SelectField label="Starts" value={`${kind} ${target}`} onChange={({ target: { value } }) => startsOf(value)}>
          {!(kind === "contract" ? contracts : workflows).some(({ name }) => name === target) && (
            <option value={`${kind} ${target}`}>{oneLine(target) || "Choose a saved contract or workflow…"}</option>
          )}
          {Object.entries({ contract: contracts, workflow: workflows }).map(([group, items]) => (
            <optgroup key={group} label={`Saved ${group}s`}>
              {items.map(({ name }) => (
                <option key={name} value={`${group} ${name}`}>
                  {oneLine(name)}
                </option>
              ))}
            </optgroup>
          ))}
        </SelectField>
      </div>
      <SelectField
        label="Fires on"
        hint={way === "webhook" ? "Saving gives you its URL and its secret." : undefined}
        value={way}
        onChange={({ target: { value } }) => editing.set(["on"], WAYS[value as Way].start())}
      >
        {Object.entries(WAYS).map(([key, { label }]) => (
          <option key={key} value={key}>
            {label}
          </option>
        ))}
      </SelectField>
      {way === "cron" && <ScheduleFields editing={editing} />}
      {way !== "cron" && way !== "webhook" && <ForgeFields way={way} editing={editing} />}
      {way !== "cron" && (
        <TextAt
          editing={editing}
          path={["when"]}
          label="Only when"
          hint="A CEL condition on the event. Optional."
          placeholder={way === "webhook" ? "event.severity == 'high'" : "!event.title.contains('draft')"}
        />
      )}
      <div className={PAIR}>
        <SelectField
          label="While an earlier run goes on"
          value={textAt(tree, ["overlap"])}
          onChange={({ target: { value } }) => editing.set(["overlap"], value)}
        >
          <option value="">Default: {way === "webhook" ? "allow" : way === "comment" ? "queue" : "skip"}</option>
          <option value="allow">Allow another run</option>
          <option value="skip">Skip the firing</option>
          <option value="queue">Queue the firing</option>
        </SelectField>
        <TextAt editing={editing} path={["per_hour"]} label="Most runs in an hour" placeholder="60" />
      </div>
      {target && <TargetValues kind={kind} name={target} hasEvent={way !== "cron"} editing={editing} />}
    </div>
  );
}

function ScheduleFields({ editing }: { editing: Editing }): ReactNode {
  const zones = useId();
  return (
    <div className={PAIR}>
      <TextAt
        editing={editing}
        path={["on", "cron"]}
        staysEmpty
        label="Cron line"
        hint="Minute, hour, day of the month, month, day of the week."
      />
      <TextAt editing={editing} path={["on", "timezone"]} label="Time zone" placeholder="UTC" list={zones} />
      <datalist id={zones}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone}>{zone}</option>
        ))}
      </datalist>
      <SelectField
        label="After downtime"
        value={textAt(editing.tree, ["on", "missed"]) === "skip" ? "skip" : ""}
        onChange={({ target }) => editing.set(["on", "missed"], target.value)}
      >
        <option value="">Fire once for all missed ticks</option>
        <option value="skip">Skip missed ticks</option>
      </SelectField>
    </div>
  );
}

function ForgeFields({ way, editing }: { way: keyof typeof AMONG; editing: Editing }): ReactNode {
  return (
    <div className={PAIR}>
      <TextAt editing={editing} path={["on", way]} isList staysEmpty {...AMONG[way]} />
      <TextAt editing={editing} path={["on", "forge"]} label="Forge connection" placeholder="The project's only one" />
      {way !== "build_failed" && (
        <TextAt
          editing={editing}
          path={["on", "from"]}
          isList
          label="Who may fire it"
          hint="writers, anyone, or logins. With anyone, a stranger can spend your budget."
          placeholder="writers"
        />
      )}
    </div>
  );
}

function TextAt({
  editing,
  path,
  isList = false,
  staysEmpty = false,
  ...field
}: ComponentProps<typeof Field> & { editing: Editing; path: Path; isList?: boolean; staysEmpty?: boolean }): ReactNode {
  const change = (text: string): void =>
    editing.set(path, isList && text.includes(",") ? text.split(",") : text, staysEmpty);
  return (
    <Field
      {...field}
      autoComplete="off"
      spellCheck={false}
      value={textAt(editing.tree, path)}
      onChange={({ target }) => change(target.value)}
    />
  );
}
