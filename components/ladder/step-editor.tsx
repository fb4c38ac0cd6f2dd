import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { YamlEditor } from "@/components/contract/yaml-editor";
import { ReplayRows } from "@/components/policy/replay-rows";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { STEP_WORDS, type Step } from "@/server/run/lessons";

interface Props {
  patternKey: string;
  step: Step;
  text: string;
  onEdit(text: string): void;
  onAdopted(): void;
}

export function StepEditor({ patternKey, step, text, onEdit, onAdopted }: Props): ReactNode {
  const [trpc, cache, isLead] = [useTRPC(), useQueryClient(), useCan("lead")];
  const [initialText] = useState(text);
  const replay = useMutation(trpc.lessons.check.mutationOptions());
  const adopt = useMutation(
    trpc.lessons.adopt.mutationOptions({ onSuccess: () => cache.invalidateQueries().then(onAdopted) }),
  );
  const input = { patternKey, step, text };
  const replayed = replay.variables?.text === text ? replay.data?.replay : undefined;
  const error = [adopt, replay].find((each) => each.error && each.variables?.text === text)?.error;
  const { title, becomes } = STEP_WORDS[step];
  return (
    <div className="divide-y [--editor-height:12rem]">
      <p className="px-3 py-2 text-sm text-muted">{becomes} The draft quotes traces, so read it before you adopt it.</p>
      <YamlEditor
        label={`Draft of the ${title.toLowerCase()}`}
        isPlain={step !== "check" && step !== "policy"}
        initialText={initialText}
        onChange={isLead ? onEdit : undefined}
      />
      {replayed && <ReplayRows replay={replayed} />}
      <div className="grid grid-cols-1 gap-2 p-2">
        {error && <Notice tone="bad">{explain(error)}</Notice>}
        {!isLead ? (
          <p className="px-1 text-sm text-muted">A lead adopts it.</p>
        ) : step === "policy" && !replayed ? (
          <Button
            variant="primary"
            className="justify-self-end"
            busy={replay.isPending}
            onClick={() => replay.mutate(input)}
          >
            Replay over past calls
          </Button>
        ) : (
          <Button
            variant="primary"
            className="justify-self-end"
            busy={adopt.isPending}
            onClick={() => adopt.mutate(input)}
          >
            Adopt the {title.toLowerCase()}
          </Button>
        )}
      </div>
    </div>
  );
}
