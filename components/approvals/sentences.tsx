import type { ReactNode } from "react";
import { Citations } from "@/components/evidence/ruling-row";
import { Item } from "@/components/ui/item";
import { APPROVAL, RULING } from "@/components/ui/statuses";
import { Prose } from "@/components/ui/text";
import { TONE_TEXT } from "@/components/ui/tone";
import { oneLine } from "@/server/base/visible";
import { standingOf, type ApprovalSentence } from "@/server/receipt/approval-sentences";

const LOOKS = { not_triggered: RULING.not_triggered, needs_person: APPROVAL.pending, approved: APPROVAL.approved };

/** A sentence of `approval_required` on the receipt. */
export function SentenceItem({ sentence }: { sentence: ApprovalSentence }): ReactNode {
  const { tone, icon: Icon } = LOOKS[sentence.state];
  return (
    <Item icon={<Icon className={TONE_TEXT[tone]} />}>
      <Prose text={sentence.text} />
      <Prose text={standingOf(sentence)} className="text-muted" />
      {sentence.ruling && <Citations citations={sentence.ruling.citations} />}
    </Item>
  );
}

export function SentenceTicks({
  sentences,
  ticked,
  onChange,
}: {
  sentences: ApprovalSentence[];
  ticked: string[];
  onChange(ticked: string[]): void;
}): ReactNode {
  return (
    <fieldset className="grid min-w-0 grid-cols-1 gap-2 text-sm">
      <legend className="mb-2 font-medium">Accepting approves each of these. Tick them once you have checked.</legend>
      {sentences.map(({ text, ruling }) => (
        <label key={text} className="panel flex gap-2.5 px-3 py-2">
          <input
            type="checkbox"
            className="mt-0.5 size-4 shrink-0 accent-accent-solid"
            checked={ticked.includes(text)}
            onChange={({ target }) =>
              onChange(target.checked ? [...ticked, text] : ticked.filter((each) => each !== text))
            }
          />
          <span className="min-w-0">
            {oneLine(text)}
            {ruling && <span className="block text-muted">The judge: {oneLine(ruling.reason)}</span>}
          </span>
        </label>
      ))}
    </fieldset>
  );
}
