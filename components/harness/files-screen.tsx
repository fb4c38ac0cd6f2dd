"use client";

import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { useProjectId } from "@/components/projects/in-project";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { SavedBy } from "@/components/ui/saved-by";
import { Loaded } from "@/components/ui/states";
import { HarnessTabs } from "./harness-tabs";
import { Overtaken } from "./overtaken";
import { useUnsaved } from "./use-edits";
import { VersionEditor } from "./version-editor";
import { MakeCurrent, STANDING, VersionChoice } from "./versions";

export function FilesScreen(): ReactNode {
  const [trpc, isLead] = [useTRPC(), useCan("lead")];
  const kept = useUnsaved(useProjectId());
  const unsaved = isLead ? kept.value : undefined;
  const chosen = useSearchParams().get("version") || undefined;
  const current = useQuery(trpc.harness.versions.queryOptions({ limit: 1 }));
  // By its number, so that the files do not change under an editor when someone else saves.
  const version = chosen?.replace(/^v(?=\d+$)/, "") ?? (unsaved?.basedOn ?? current.data?.current)?.toString();
  const opened = useQuery(trpc.harness.get.queryOptions({ version }, { enabled: version !== undefined }));
  const showUnsaved = <Button onClick={() => setQuery({ version: undefined })}>Go to them</Button>;
  return (
    <>
      <PageHeader title="Harness" lead="The prompt, tools, hooks, skills and memory that a run gets, as files." />
      <HarnessTabs current="Files" />
      <Loaded query={current} what="the harness">
        {({ current: number }) => (
          <div className="grid grid-cols-1 gap-4">
            <div className="flex flex-wrap items-center gap-2">
              <VersionChoice
                label="Version"
                any={unsaved ? `Version ${unsaved.basedOn}, with your changes` : `The current version (${number})`}
                value={chosen}
                onChange={(value) => setQuery({ version: value, path: undefined })}
              />
              {opened.data && (
                <>
                  <Badge {...STANDING[opened.data.standing]} />
                  <span className="grow">
                    <SavedBy name={opened.data.savedBy} at={opened.data.savedAt} />
                  </span>
                  {!unsaved && <MakeCurrent version={opened.data} current={number} />}
                </>
              )}
            </div>
            <Loaded query={opened} what="the version">
              {(data) => {
                const isElsewhere = unsaved !== undefined && unsaved.basedOn !== data.number;
                return (
                  <>
                    {isElsewhere && (
                      <Notice tone="warn" action={showUnsaved}>
                        You have unsaved changes to version {unsaved.basedOn}, so this one is read-only.
                      </Notice>
                    )}
                    {unsaved && !isElsewhere && data.number !== number && (
                      <Overtaken unsaved={unsaved} current={number} onMove={kept.set} />
                    )}
                    {!kept.isStored && (
                      <Notice tone="warn">This browser cannot keep your changes, so a reload would lose them.</Notice>
                    )}
                    <VersionEditor
                      key={data.number}
                      opened={data}
                      isCurrent={data.number === number}
                      unsaved={isElsewhere ? undefined : unsaved}
                      onChange={isLead && !isElsewhere ? kept.set : undefined}
                    />
                  </>
                );
              }}
            </Loaded>
          </div>
        )}
      </Loaded>
    </>
  );
}
