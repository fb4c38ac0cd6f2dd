import "@/components/api/no-eval";
import { useState } from "react";
import { z } from "zod";
import { useProjectId } from "@/components/projects/in-project";
import { useKept } from "@/components/ui/kept";

const keptSchema = z.object({ fields: z.record(z.string(), z.string()), basedOn: z.number() });

export interface Draft<Fields> {
  fields: Fields;
  /** The newest version when the editing began. */
  basedOn: number;
  edit(changes: Partial<Fields>): void;
  /** After a conflict, makes the next save replace what the other editor saved. */
  rebase(version: number): void;
  drop(): void;
}

/** A form's fields, which outlive a reload until they are saved or dropped. */
export function useDraft<Fields extends Record<string, string>>(
  key: string,
  original: Fields,
  newest: number,
): Draft<Fields> {
  const kept = useKept(`belay-knowledge:${useProjectId()}:${key}`, keptSchema);
  const [draft, setDraft] = useState({
    fields: { ...original, ...kept.value?.fields },
    basedOn: kept.value?.basedOn ?? newest,
  });
  const set = (next: typeof draft): void => {
    setDraft(next);
    kept.set(next);
  };
  return {
    ...draft,
    edit: (changes) => set({ ...draft, fields: { ...draft.fields, ...changes } }),
    rebase: (basedOn) => set({ ...draft, basedOn }),
    drop: () => kept.set(undefined),
  };
}
