import { useState, type ReactNode, type SubmitEvent } from "react";
import { useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import type { Outputs } from "@/components/api/outputs";
import { Button } from "@/components/ui/button";
import { Field, ReasonField } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { NoProvider } from "../no-provider";
import { exampleModel, type Models } from "../starter";
import { sourceOf } from "../templates";
import { useCancellable } from "../use-cancellable";
import { DraftReview, type Answer } from "./draft-review";

const MAX_REQUEST_CHARACTERS = 8000;

interface Asked {
  request: string;
  source: string | undefined;
  model: string;
  usd: number;
  /** The text to revise. */
  contract: string | undefined;
  answers: Answer[];
}

interface Props {
  /** What is in the editor. */
  text: string;
  isValid: boolean;
  project: string | undefined;
  directory: string | undefined;
  models: Models;
  onUse(text: string): void;
  onClose(): void;
}

/** A draft stays here until the person puts it into the editor. */
export function DraftingPanel({ text, isValid, project, directory, models, onUse, onClose }: Props): ReactNode {
  const api = useTRPCClient();
  // Apart from the request, so that a failed revision leaves the draft that has been paid for.
  const [latest, setLatest] = useState<{
    asked: Asked;
    draft: Outputs["contracts"]["draft"];
    round: number;
    revises: boolean;
  }>();
  const drafting = useCancellable(
    (asked: Asked, signal) => api.contracts.draft.mutate({ ...asked, project, directory }, { signal }),
    (draft, asked) =>
      setLatest((last) => ({
        asked,
        draft,
        round: (last?.round ?? 0) + 1,
        revises: last?.revises ?? asked.contract !== undefined,
      })),
  );
  const begin = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    if (drafting.isPending) return;
    const form = new FormData(event.currentTarget);
    const valueOf = (name: string): string => String(form.get(name)).trim();
    const [request, model, source] = [valueOf("request"), valueOf("model"), valueOf("source") || undefined];
    drafting.start({
      request,
      model,
      source,
      usd: Number(valueOf("usd")),
      contract: form.has("revise") ? text : undefined,
      answers: [],
    });
  };
  const status = (
    <>
      {drafting.error ? <Notice tone="bad">{explain(drafting.error)}</Notice> : null}
      {drafting.isPending && (
        <Notice tone="accent" action={<Button onClick={drafting.cancel}>Stop</Button>}>
          The model is reading the repository…
        </Notice>
      )}
    </>
  );

  return (
    <section aria-label="Draft with a model" className="panel grid grid-cols-1 gap-3 p-3">
      {latest ? (
        <DraftReview
          key={latest.round}
          draft={latest.draft}
          against={latest.revises ? text : undefined}
          busy={drafting.isPending}
          onAnswer={(more) =>
            drafting.start({
              ...latest.asked,
              contract: latest.draft.contract,
              answers: [...latest.asked.answers, ...more],
            })
          }
          onUse={() => onUse(latest.draft.contract)}
          onDiscard={onClose}
        >
          {status}
        </DraftReview>
      ) : (
        <form onSubmit={begin} className="grid grid-cols-1 gap-3">
          {models.providers.length === 0 && <NoProvider>A draft needs one. Templates do not.</NoProvider>}
          <ReasonField label="What do you want done?" name="request" maxLength={MAX_REQUEST_CHARACTERS} />
          <Field
            label="Repository"
            name="source"
            defaultValue={sourceOf(text)}
            hint="A git URL, or a folder under the server's BELAY_ROOTS. The model reads it, and runs nothing."
          />
          <div className="grid grid-cols-[minmax(0,1fr)_7rem] gap-3">
            <Field label="Model" name="model" required defaultValue={exampleModel(models)} />
            <Field label="Limit in USD" name="usd" type="number" required min="0.01" step="0.01" defaultValue="2" />
          </div>
          <label className="flex items-center gap-2 text-sm has-disabled:text-muted">
            <input type="checkbox" name="revise" disabled={!isValid} /> Revise the contract that is in the editor
          </label>
          {status}
          <div className="flex justify-end gap-2">
            <Button onClick={onClose}>Cancel</Button>
            <Button type="submit" variant="primary" busy={drafting.isPending}>
              Draft
            </Button>
          </div>
        </form>
      )}
    </section>
  );
}
