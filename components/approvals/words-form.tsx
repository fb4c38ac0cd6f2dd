import { Check, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { ReasonField } from "@/components/ui/field";

const FORMS = {
  deny: { label: "Reason", hint: "The agent reads this. Say what to do instead.", submit: "Deny the call" },
  decline: { label: "Reason", hint: "The agent reads this, and goes on with no answer.", submit: "Decline to answer" },
  bar: { label: "Reason", hint: "It goes on the receipt, and to the agent if the gate has a loop.", submit: "Deny" },
  answer: { label: "Your answer", hint: "The agent reads this.", submit: "Send the answer" },
  overturn: {
    label: "Reason",
    hint: "This lowers the dial. It undoes nothing that was delivered.",
    submit: "Reject and lower the dial",
  },
  reject: { label: "Reason", hint: "It goes on the receipt. Nothing is delivered.", submit: "Reject the result" },
};

/** Takes the words that go with a decision. */
export function WordsForm({
  purpose,
  busy,
  failure,
  onSend,
  onCancel,
}: {
  purpose: keyof typeof FORMS;
  busy: boolean;
  failure: ReactNode;
  onSend(words: string): void;
  onCancel(): void;
}): ReactNode {
  const [words, setWords] = useState("");
  const { label, hint, submit } = FORMS[purpose];
  const look =
    purpose === "answer"
      ? ({ variant: "primary", icon: <Check /> } as const)
      : ({ variant: "danger", icon: <X /> } as const);
  return (
    <form
      className="grid gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy && words.trim() !== "") onSend(words);
      }}
    >
      <ReasonField label={label} placeholder={hint} value={words} onChange={(event) => setWords(event.target.value)} />
      {failure}
      <div className="flex gap-2 max-sm:*:flex-1">
        <Button type="submit" {...look} busy={busy} disabled={words.trim() === ""}>
          {submit}
        </Button>
        <Button data-key="escape" onClick={onCancel}>
          Cancel
        </Button>
      </div>
    </form>
  );
}
