import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/client";
import { statusOf } from "@/components/api/failure";
import { useProjectId } from "@/components/projects/in-project";
import { useKept } from "@/components/ui/kept";
import { asEdited, draftSchema, type Draft } from "./draft";
import type { SavedPolicy } from "./shapes";
import { STARTER_POLICY } from "./starter";

export interface PolicyDraft {
  /** What the editor holds when nothing is unsaved. */
  original: string;
  draft: Draft | undefined;
  isStored: boolean;
  /** Someone has saved since the draft began. */
  isStale: boolean;
  edit(text: string): void;
  /** Takes the text as a draft of the version that holds now. */
  rebase(text: string): void;
  save(): void;
  isSaving: boolean;
  refusal: unknown;
}

export function usePolicyDraft(saved: SavedPolicy): PolicyDraft {
  const trpc = useTRPC();
  const cache = useQueryClient();
  const { level, version } = saved;
  const projectId = useProjectId();
  const kept = useKept(`belay-policy:${level === "project" ? projectId : level}`, draftSchema);
  const original = version === 0 ? STARTER_POLICY : asEdited(saved.text);
  const draft = kept.value?.text === original ? undefined : kept.value;
  const current = { version, text: saved.text };
  const write = (text: string, base: Draft["base"]): void => kept.set(text === original ? undefined : { text, base });

  const saving = useMutation(
    trpc.policies.save.mutationOptions({
      onSuccess: (answer, { text }) => {
        const base = { version: answer.version, text };
        cache.setQueryData(trpc.policies.get.queryKey({ level }), { ...saved, ...base, savedBy: null, savedAt: null });
        // What was typed while the save was under way is a new draft.
        kept.set(draft && draft.text !== text ? { text: draft.text, base } : undefined);
      },
      onSettled: () => void cache.invalidateQueries(trpc.policies.pathFilter()),
    }),
  );
  // Once the newer version is here, the page says more than the refusal does.
  const isExplained = statusOf(saving.error) === 409 && saving.variables?.basedOn !== version;
  return {
    original,
    draft,
    isStored: kept.isStored,
    isStale: draft !== undefined && draft.base.version !== version,
    edit: (text) => write(text, draft?.base ?? current),
    rebase: (text) => write(text, current),
    save: () => saving.mutate({ level, text: draft?.text ?? original, basedOn: draft?.base.version ?? version }),
    isSaving: saving.isPending,
    refusal: isExplained || saving.variables?.text !== (draft?.text ?? original) ? null : saving.error,
  };
}
