import { useId, useState, type ReactNode } from "react";
import type { Outputs } from "@/components/api/outputs";
import { VersionDiff } from "@/components/diff/version-diff";
import { StatusText } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CONTROL, Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { SCRIPTED } from "@/components/ui/statuses";
import { Prose, Verbatim } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { formatCost } from "@/server/receipt/figures";

const MAX_ANSWER_CHARACTERS = 4000;

type Draft = Outputs["contracts"]["draft"];

export interface Answer {
  question?: string;
  answer: string;
}

interface Props {
  draft: Draft;
  /** The text that it revises. */
  against: string | undefined;
  busy: boolean;
  onAnswer(answers: Answer[]): void;
  onUse(): void;
  onDiscard(): void;
  children: ReactNode;
}

export function DraftReview({ draft, against, busy, onAnswer, onUse, onDiscard, children }: Props): ReactNode {
  const { contract, questions, notes, warnings, model, cost } = draft;
  const [chosen, setChosen] = useState<Record<number, string>>({});
  const [wish, setWish] = useState("");
  const answers = questions.map(({ question, assumed }, index) => ({
    question,
    answer: chosen[index]?.trim() || assumed,
  }));
  const isOutdated = wish.trim() !== "" || answers.some(({ answer }, index) => answer !== questions[index]?.assumed);
  return (
    <>
      <Section title="Draft" note={`by ${oneLine(model.id)}: ${formatCost(cost)}`}>
        {model.scripted && <StatusText {...SCRIPTED} />}
        <div className="panel overflow-clip">
          {against === undefined ? <Verbatim text={contract} /> : <VersionDiff before={against} after={contract} />}
        </div>
      </Section>
      {warnings.map((warning, index) => (
        <Notice key={index} tone="warn">
          <Prose text={warning} />
        </Notice>
      ))}
      {notes.map((note, index) => (
        <Notice key={index} tone="neutral">
          <Prose text={`The model notes: ${note}`} />
        </Notice>
      ))}
      <form
        className="grid grid-cols-1 gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          onAnswer([...answers, ...(wish.trim() ? [{ answer: wish }] : [])]);
        }}
      >
        {questions.map((question, index) => (
          <Question key={index} {...question} onAnswer={(answer) => setChosen({ ...chosen, [index]: answer })} />
        ))}
        <Field
          label="What should be different?"
          value={wish}
          maxLength={MAX_ANSWER_CHARACTERS}
          onChange={({ target }) => setWish(target.value)}
        />
        {children}
        {isOutdated && !busy && (
          <p className="text-sm text-muted">The draft above does not have these answers until you draft again.</p>
        )}
        <div className="flex flex-wrap justify-end gap-2">
          <Button variant="quiet" onClick={onDiscard}>
            Discard
          </Button>
          <Button type="submit" variant={isOutdated ? "primary" : "plain"} busy={busy} disabled={!isOutdated}>
            Draft again
          </Button>
          <Button variant={isOutdated ? "plain" : "primary"} disabled={busy} onClick={onUse}>
            Use this draft
          </Button>
        </div>
      </form>
    </>
  );
}

function Question({
  question,
  options,
  assumed,
  onAnswer,
}: Draft["questions"][number] & { onAnswer(answer: string): void }): ReactNode {
  const name = useId();
  const [picked, setPicked] = useState(assumed);
  const [own, setOwn] = useState("");
  const answer = (option: string, words: string): void => {
    setPicked(option);
    setOwn(words);
    onAnswer(words.trim() || option);
  };
  return (
    <fieldset className="grid min-w-0 grid-cols-1 gap-1.5 text-sm">
      <legend className="mb-1.5 font-medium">{oneLine(question)}</legend>
      {[...new Set([assumed, ...options])].map((option) => (
        <label key={option} className="flex min-h-6 items-center gap-2">
          <input
            type="radio"
            name={name}
            checked={own.trim() === "" && picked === option}
            onChange={() => answer(option, "")}
          />
          <span className="min-w-0">
            {oneLine(option)} {option === assumed && <span className="text-muted">(as drafted)</span>}
          </span>
        </label>
      ))}
      <input
        aria-label="Something else"
        placeholder="Something else"
        value={own}
        maxLength={MAX_ANSWER_CHARACTERS}
        onChange={({ target }) => answer(picked, target.value)}
        className={`${CONTROL} h-10 sm:h-8`}
      />
    </fieldset>
  );
}
