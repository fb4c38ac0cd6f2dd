import { Check } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { ReasonField, takeFocus } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { oneLine } from "@/server/base/visible";
import type { Args } from "@/server/contract/tools";
import { argsOfDraft, argsOfJson, draftOf, type DraftField } from "./argument-text";

const MAX_ROWS = 14;

export function EditForm({
  args,
  busy,
  failure,
  onApprove,
  onCancel,
}: {
  args: Args;
  busy: boolean;
  failure: ReactNode;
  /** With nothing when the arguments are as the agent wrote them. */
  onApprove(edited: Args | undefined): void;
  onCancel(): void;
}): ReactNode {
  // A field for each argument, or all of them as JSON, which is how one is added or left out.
  const [draft, setDraft] = useState<DraftField[] | string>(() =>
    Object.keys(args).length > 0 ? draftOf(args) : "{}",
  );
  const [problem, setProblem] = useState<string>();
  const isJson = typeof draft === "string";
  const withArgs = (proceed: (edited: Args) => void): void => {
    const edited = isJson ? argsOfJson(draft) : argsOfDraft(draft);
    setProblem(edited.ok ? undefined : oneLine(edited.error));
    if (edited.ok) proceed(edited.args);
  };
  return (
    <form
      className="grid grid-cols-1 gap-3 [&_textarea]:font-mono sm:[&_textarea]:text-xs"
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy)
          withArgs((edited) => onApprove(JSON.stringify(edited) === JSON.stringify(args) ? undefined : edited));
      }}
    >
      {isJson ? (
        <Value label="Arguments" text={draft} first onChange={setDraft} />
      ) : (
        draft.map((field, index) => (
          <Value
            key={field.name}
            label={`${oneLine(field.name)}${field.isJson ? " (JSON)" : ""}`}
            text={field.text}
            first={index === 0}
            onChange={(text) => setDraft(draft.with(index, { ...field, text }))}
          />
        ))
      )}
      {problem ? <Notice tone="bad">{problem}</Notice> : failure}
      <div className="flex flex-wrap gap-2 max-sm:*:grow">
        <Button type="submit" variant="primary" icon={<Check />} busy={busy}>
          Approve with these arguments
        </Button>
        <Button onClick={onCancel}>Cancel</Button>
        <Button
          variant="quiet"
          onClick={() => withArgs((edited) => setDraft(isJson ? draftOf(edited) : JSON.stringify(edited, null, 2)))}
        >
          {isJson ? "Edit as fields" : "Edit as JSON"}
        </Button>
      </div>
    </form>
  );
}

function Value({
  label,
  text,
  first,
  onChange,
}: {
  label: string;
  text: string;
  first: boolean;
  onChange(text: string): void;
}): ReactNode {
  return (
    <ReasonField
      label={label}
      value={text}
      ref={first ? takeFocus : undefined}
      rows={Math.min(MAX_ROWS, text.split("\n").length)}
      required={false}
      maxLength={undefined}
      spellCheck={false}
      autoCapitalize="off"
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
