import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useState, type ComponentProps, type ReactNode } from "react";
import { FormDialog } from "@/components/ui/form-dialog";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Field, TextArea } from "@/components/ui/field";
import { SelectField } from "@/components/ui/select-field";
import { Loaded } from "@/components/ui/states";
import { levelWords } from "@/server/receipt/dial-words";
import {
  DEFAULT_TERMS,
  DIAL_LEVELS,
  LEVEL_WORDS,
  TOLERABLE,
  TOLERABLE_RISKS,
  type DialLevel,
  type DialTerms,
} from "@/server/run/dial";
import { settingIn } from "./dial-form";
import type { Dial } from "./looks";

/** With no `dial`, it asks for a kind of work that has none yet. */
export function DialDialog({ dial, trigger }: { dial?: Dial; trigger: ReactNode }): ReactNode {
  const [trpc, api, cache] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const earned = dial?.recommendation.earned;
  return (
    <FormDialog
      wide
      trigger={trigger}
      title={dial ? `The dial for ${dial.kind}` : "A dial for another kind of work"}
      lead={
        earned ? `Recommended: ${levelWords(earned.level, earned)}.` : "A contract names its kind with the key kind."
      }
      action="Set the dial"
      send={(form) =>
        api.autonomy.set.mutate(settingIn(form)).finally(() => cache.invalidateQueries(trpc.autonomy.pathFilter()))
      }
    >
      <Fields given={dial} />
    </FormDialog>
  );
}

function Fields({ given }: { given: Dial | undefined }): ReactNode {
  // As it was when the form opened, so that a lowering which comes meanwhile is not undone unseen.
  const [dial] = useState(given);
  const [level, setLevel] = useState<DialLevel>(dial?.level ?? "accept");
  const terms = dial?.terms ?? DEFAULT_TERMS;
  return (
    <>
      <input type="hidden" name="basedOn" value={dial?.version ?? 0} />
      {dial ? (
        <input type="hidden" name="kind" value={dial.kind} />
      ) : (
        <Field label="Kind of work" name="kind" required placeholder="docs" />
      )}
      <SelectField
        label="Level"
        name="level"
        value={level}
        onChange={({ target }) => setLevel(target.value as DialLevel)}
      >
        {DIAL_LEVELS.map((each) => (
          <option key={each} value={each}>
            {LEVEL_WORDS[each]}
          </option>
        ))}
      </SelectField>
      {level !== "review" && <TermFields terms={terms} />}
      {level === "act" && <ToolFields granted={terms.tools} />}
      <Field label="Reason" name="reason" hint="Optional. It goes in the dial's history." />
    </>
  );
}

function TermFields({ terms }: { terms: DialTerms }): ReactNode {
  const [isAny, setIsAny] = useState(terms.contracts === "any");
  const pinned = terms.contracts === "any" ? [] : terms.contracts.map(({ name, version }) => `${name}@${version}`);
  const whole = { type: "number", required: true } as const;
  return (
    <>
      <div className="grid grid-cols-2 gap-3 sm:grid-cols-4">
        <Field label="Share (%)" name="share" {...whole} min={1} max={100} defaultValue={terms.share} />
        <Field label="Audits (%)" name="audit" {...whole} min={1} max={100} defaultValue={terms.audit} />
        <Field label="Most files" name="maxFiles" {...whole} min={0} defaultValue={terms.maxFiles} />
        <Field label="Most lines" name="maxLines" {...whole} min={0} defaultValue={terms.maxLines} />
      </div>
      <div className="grid grid-cols-1 gap-3 sm:grid-cols-2">
        <Lines label="Allowed paths" name="paths" required placeholder="docs/**" lines={terms.paths} />
        <Lines label="Excluded paths" name="exclude" lines={terms.exclude} />
      </div>
      <div className="grid gap-2">
        <Lines
          label="Saved contracts and workflows that may claim this kind"
          name="contracts"
          required
          disabled={isAny}
          placeholder="One a line: NAME for its newest version, or NAME@VERSION"
          lines={pinned}
        />
        <Tick name="anyContract" checked={isAny} onChange={({ target }) => setIsAny(target.checked)}>
          Any contract. Every author can then claim this kind, with checks of their own choice.
        </Tick>
      </div>
      <fieldset className="grid grid-cols-1 gap-x-4 gap-y-1.5 sm:grid-cols-2">
        <legend className="mb-1.5 text-sm font-medium">Risks that may pass</legend>
        {TOLERABLE_RISKS.map((risk) => (
          <Tick key={risk} name="tolerate" value={risk} defaultChecked={terms.tolerate.includes(risk)}>
            <code className="text-xs">{risk}</code> <span className="text-xs text-muted">{TOLERABLE[risk]}</span>
          </Tick>
        ))}
      </fieldset>
    </>
  );
}

function ToolFields({ granted }: { granted: DialTerms["tools"] }): ReactNode {
  const tools = useQuery(useTRPC().autonomy.tools.queryOptions(undefined, { refetchOnWindowFocus: false }));
  return (
    <fieldset className="grid gap-3">
      <legend className="mb-1.5 text-sm font-medium">External tools that run unasked</legend>
      <Loaded query={tools} what="the tools" rows={1}>
        {({ items }) =>
          items.length === 0 ? (
            <p className="text-sm text-muted">The project has no external tool. Register one under Tools.</p>
          ) : (
            items.map(({ name, definition }) => {
              const grant = granted.find((each) => each.name === name);
              const isSame = grant?.definition === definition;
              return (
                <fieldset
                  key={name}
                  aria-label={name}
                  className="grid grid-cols-2 items-end gap-3 sm:grid-cols-[1fr_7rem_7rem]"
                >
                  <input type="hidden" name={`definition ${name}`} value={definition} />
                  <div className="max-sm:col-span-2 sm:pb-2">
                    <Tick name="tool" value={name} defaultChecked={isSame}>
                      <code className="text-xs">{name}</code>
                      {grant && !isSame && <span className="text-warn"> has changed since it was named</span>}
                    </Tick>
                  </div>
                  <Field
                    label="Calls a run"
                    name={`perRun ${name}`}
                    type="number"
                    min={1}
                    defaultValue={grant?.perRun ?? 1}
                  />
                  <Field
                    label="Calls a day"
                    name={`perDay ${name}`}
                    type="number"
                    min={1}
                    defaultValue={grant?.perDay ?? 10}
                  />
                </fieldset>
              );
            })
          )
        }
      </Loaded>
    </fieldset>
  );
}

function Lines({ lines, ...props }: ComponentProps<typeof TextArea> & { lines: string[] }): ReactNode {
  return <TextArea rows={2} spellCheck={false} defaultValue={lines.join("\n")} {...props} />;
}

function Tick({ children, ...props }: ComponentProps<"input">): ReactNode {
  return (
    <label className="flex cursor-pointer gap-2 text-sm">
      <input type="checkbox" className="mt-0.5 size-4 shrink-0 accent-accent-solid" {...props} />
      <span className="min-w-0">{children}</span>
    </label>
  );
}
