import "@/components/api/no-eval";
import { z } from "zod";
import type { Outputs } from "@/components/api/outputs";
import { useKept, type Kept } from "@/components/ui/kept";

export type Opened = Outputs["harness"]["get"];

const unsavedSchema = z.object({
  basedOn: z.number(),
  /** By path: the new text, or null for a file that is removed. */
  texts: z.record(z.string(), z.string().nullable()),
});
export type Unsaved = z.infer<typeof unsavedSchema>;

export interface ShownFile {
  path: string;
  /** Null for a binary file. */
  text: string | null;
  change: "added" | "modified" | "removed" | undefined;
}

export function useUnsaved(projectId: string | undefined): Kept<Unsaved> {
  return useKept(`belay-harness:${projectId}`, unsavedSchema);
}

/** Only what differs from the version. */
export function unsavedOn({ number, files }: Opened, texts: Unsaved["texts"]): Unsaved | undefined {
  const changed = Object.entries(texts).filter(([path, text]) => {
    const file = files.find((each) => each.path === path);
    return text === null ? file !== undefined : text !== file?.text;
  });
  return changed.length > 0 ? { basedOn: number, texts: Object.fromEntries(changed) } : undefined;
}

export function shownFiles({ files }: Opened, texts: Unsaved["texts"]): ShownFile[] {
  const paths = [...new Set([...files.map(({ path }) => path), ...Object.keys(texts)])].toSorted();
  return paths.map((path) => {
    const [saved, text] = [files.find((file) => file.path === path), texts[path]];
    const change = text === undefined ? undefined : text === null ? "removed" : saved ? "modified" : "added";
    return { path, text: text ?? saved?.text ?? null, change };
  });
}

/** As `harness.check` and `harness.save` take it. */
export function changeOf({ basedOn, texts }: Unsaved): {
  basedOn: number;
  files: ({ path: string; text: string } | { path: string; remove: true })[];
} {
  const files = Object.entries(texts).map(([path, text]) =>
    text === null ? { path, remove: true as const } : { path, text },
  );
  return { basedOn, files };
}
