import { useMemo, type ReactNode } from "react";
import { VersionDiff } from "@/components/diff/version-diff";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { SavedBy } from "@/components/ui/saved-by";
import { oneLine } from "@/server/base/visible";
import { merged, type Draft } from "./draft";
import type { SavedPolicy } from "./shapes";

/** Which version holds, and how the editor's text differs from it. */
export function Standing({ saved, draft }: { saved: SavedPolicy; draft: Draft | undefined }): ReactNode {
  const { level, version, text, savedBy, savedAt } = saved;
  if (version === 0) {
    return (
      <Notice tone="neutral">The {level} has no policy yet. The text below holds only once a lead saves it.</Notice>
    );
  }
  return (
    <div className="panel">
      {draft ? (
        <Disclosure summary={`Unsaved changes to version ${version}`} className="font-medium">
          <VersionDiff before={text} after={draft.text} />
        </Disclosure>
      ) : (
        <output className="flex min-h-9 flex-wrap items-center justify-between gap-x-3 px-3 py-2 text-sm">
          <span className="font-medium">Version {version} is in force</span>
          <SavedBy name={savedBy} at={savedAt} />
        </output>
      )}
    </div>
  );
}

export function SavedMeanwhile({
  saved,
  draft,
  goOnWith,
}: {
  saved: SavedPolicy;
  draft: Draft;
  goOnWith(text: string): void;
}): ReactNode {
  const both = useMemo(() => merged(draft, saved.text), [draft, saved.text]);
  return (
    <section aria-label="Saved meanwhile" className="grid grid-cols-1 gap-2">
      <Notice tone="warn">
        {oneLine(saved.savedBy ?? "Someone")} saved version {saved.version} first. Your draft is kept, and not saved.{" "}
        {both === undefined && "Their change does not fit into it, so copy over what should stay."}
      </Notice>
      <div className="panel divide-y">
        <Disclosure summary={`What changed since version ${draft.base.version}`} startsOpen>
          <VersionDiff before={draft.base.text} after={saved.text} />
        </Disclosure>
        <div className="flex flex-wrap justify-end gap-2 p-2">
          <Button onClick={() => goOnWith(draft.text)}>Go on with my text</Button>
          {both !== undefined && (
            <Button variant="primary" onClick={() => goOnWith(both)}>
              Keep both changes
            </Button>
          )}
        </div>
      </div>
    </section>
  );
}
