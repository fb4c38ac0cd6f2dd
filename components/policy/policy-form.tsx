import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { EditorPanel } from "@/components/contract/editor-panel";
import { ProblemList } from "@/components/contract/problem-list";
import { useChecked } from "@/components/contract/use-checked";
import { YamlEditor, type EditorHandle } from "@/components/contract/yaml-editor";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { takeFocus } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import type { Problem } from "@/server/contract/findings";
import { asEdited } from "./draft";
import { History } from "./history";
import { ReplayRows } from "./replay-rows";
import { Defaults, RuleList } from "./rule-list";
import type { SavedPolicy } from "./shapes";
import { SavedMeanwhile, Standing } from "./standing";
import { Suggestions } from "./suggestions";
import { usePolicyDraft } from "./use-policy-draft";

export function PolicyForm({ saved }: { saved: SavedPolicy }): ReactNode {
  const client = useTRPCClient();
  const editor = useRef<EditorHandle>(null);
  const { original, draft, isStored, isStale, edit, rebase, save, isSaving, refusal } = usePolicyDraft(saved);
  const text = draft?.text ?? original;
  const [initialText] = useState(text);
  const checked = useChecked("policy", text, (written) => client.policies.check.mutate({ text: written }));
  const replay = useMutation(useTRPC().policies.replay.mutationOptions());
  // With nothing unsaved, the editor follows what others save.
  useEffect(() => {
    if (!draft) editor.current?.replaceText(original);
  }, [draft, original]);

  const { report } = checked;
  const isFaulty = report?.valid === false;
  const maySave = useCan("lead");
  const canSave = maySave && !isFaulty && !isStale && !isSaving && (draft !== undefined || saved.version === 0);
  const goTo = (problem: Problem): void => editor.current?.goTo(problem);
  const startFrom = (next: string): void => {
    editor.current?.replaceText(asEdited(next));
    rebase(asEdited(next));
  };
  const replacing = (label: string, next: string, variant?: "quiet"): ReactNode =>
    draft && draft.text !== asEdited(next) ? (
      <Confirm
        trigger={<Button variant={variant}>{label}</Button>}
        title="Give up your unsaved changes?"
        lead="The editor has text that is not saved."
        action="Give them up"
        onConfirm={() => startFrom(next)}
      />
    ) : (
      <Button variant={variant} onClick={() => startFrom(next)}>
        {label}
      </Button>
    );
  const offer = (next: string): ReactNode => replacing("Use as draft", next);
  const isReplayed = replay.variables?.text === text;
  const actions = (
    <>
      {draft && replacing("Reset", original, "quiet")}
      <Button busy={replay.isPending} disabled={isFaulty} onClick={() => replay.mutate({ level: saved.level, text })}>
        Replay
      </Button>
      {maySave ? (
        <Button variant="primary" busy={isSaving} disabled={!canSave} onClick={save}>
          Save
        </Button>
      ) : (
        <span className="self-center px-1 text-sm text-muted">A lead saves it.</span>
      )}
    </>
  );

  return (
    <div className="grid grid-cols-1 items-start gap-6 md:grid-cols-[minmax(0,1fr)_16rem] md:grid-rows-[auto_1fr] xl:grid-cols-[minmax(0,1fr)_20rem]">
      <div className="grid grid-cols-1 gap-6">
        <Suggestions saved={saved} offer={offer} />
        <div className="grid grid-cols-1 gap-3">
          {draft && isStale && <SavedMeanwhile saved={saved} draft={draft} goOnWith={startFrom} />}
          <Standing saved={saved} draft={draft} />
          {!isStored && <Notice tone="warn">This browser cannot keep the draft, so a reload would lose it.</Notice>}
          <EditorPanel checked={checked} actions={actions} error={refusal ?? (isReplayed ? replay.error : null)}>
            <YamlEditor
              ref={editor}
              label="Policy"
              initialText={initialText}
              report={report}
              onChange={edit}
              onSubmit={() => canSave && save()}
            />
          </EditorPanel>
        </div>
        {replay.data && (
          <div ref={takeFocus} tabIndex={-1} className="outline-none">
            <Section title="Replay" note={!isReplayed && "of an earlier draft"}>
              <div className="panel divide-y">
                <ReplayRows replay={replay.data} />
              </div>
            </Section>
          </div>
        )}
      </div>
      <div className="grid grid-cols-1 gap-6 md:row-span-2">
        <ProblemList title="Problems" problems={report?.problems ?? []} goTo={goTo} />
        <ProblemList title="Warnings" problems={report?.warnings ?? []} goTo={goTo} />
        {report?.valid && <RuleList report={report} />}
        <Defaults />
      </div>
      {saved.version > 0 && <History saved={saved} offer={offer} />}
    </div>
  );
}
