import { useState, type ReactNode } from "react";
import { explain } from "@/components/api/failure";
import { Button } from "./button";
import { Field } from "./field";
import { Notice } from "./notice";
import { SelectField } from "./select-field";

export interface ModelJob<When> {
  model: string;
  when: When;
  usd: number;
}

interface Change<Input> {
  mutate(input: Input): void;
  isPending: boolean;
  error: unknown;
}

interface Props<When extends string> {
  initial: ModelJob<When>;
  isOn: boolean;
  canEdit: boolean;
  whenLabel: string;
  whenWords: Record<When, string>;
  set: Change<ModelJob<When>>;
  remove: Change<void>;
}

/** Turns on a model that reads finished runs: which model, for which runs, and for how much each. */
export function ModelJobForm<When extends string>(props: Props<When>): ReactNode {
  const { initial, isOn, canEdit, whenLabel, whenWords, set, remove } = props;
  const [model, setModel] = useState(initial.model);
  const [when, setWhen] = useState(initial.when);
  const [usd, setUsd] = useState(String(initial.usd));
  const error = set.error ?? remove.error;
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        set.mutate({ model, when, usd: Number(usd) });
      }}
    >
      <fieldset disabled={!canEdit} className="grid grid-cols-1 gap-3">
        <Field
          label="Model"
          placeholder="provider/name"
          required
          value={model}
          onChange={({ target }) => setModel(target.value)}
        />
        <SelectField label={whenLabel} value={when} onChange={({ target }) => setWhen(target.value as When)}>
          {Object.entries<string>(whenWords).map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
        </SelectField>
        <Field
          label="Most for one run, in USD"
          type="number"
          step="any"
          min={0}
          required
          value={usd}
          onChange={({ target }) => setUsd(target.value)}
        />
        {error ? <Notice tone="bad">{explain(error)}</Notice> : null}
        {canEdit && (
          <div className="flex gap-2">
            <Button type="submit" busy={set.isPending}>
              {isOn ? "Change" : "Turn on"}
            </Button>
            {isOn && (
              <Button variant="quiet" busy={remove.isPending} onClick={() => remove.mutate()}>
                Turn off
              </Button>
            )}
          </div>
        )}
      </fieldset>
    </form>
  );
}
