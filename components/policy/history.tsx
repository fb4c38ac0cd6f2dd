import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { VersionDiff } from "@/components/diff/version-diff";
import { Disclosure } from "@/components/ui/disclosure";
import { MoreButton } from "@/components/ui/more-button";
import { Section } from "@/components/ui/page";
import { SavedBy } from "@/components/ui/saved-by";
import { Loaded } from "@/components/ui/states";
import type { SavedPolicy } from "./shapes";

const VERSIONS_PER_PAGE = 11;

export function History({ saved, offer }: { saved: SavedPolicy; offer(text: string): ReactNode }): ReactNode {
  const history = useInfiniteQuery(
    useTRPC().policies.history.infiniteQueryOptions(
      { level: saved.level, limit: VERSIONS_PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor },
    ),
  );
  const versions = history.data?.pages.flatMap((page) => page.items) ?? [];
  // The oldest that is loaded has nothing to be compared with yet.
  const listed = history.hasNextPage ? versions.slice(0, -1) : versions;
  return (
    <Section title="History">
      <Loaded query={history} what="the history" rows={1}>
        {() => (
          <div className="panel divide-y">
            {listed.map(({ version, text, savedBy, savedAt }, index) => (
              <Disclosure
                key={version}
                summary={
                  <>
                    <span className="grow font-medium whitespace-nowrap">Version {version}</span>{" "}
                    <SavedBy name={savedBy} at={savedAt} />
                  </>
                }
              >
                <VersionDiff before={versions[index + 1]?.text ?? ""} after={text} />
                {version !== saved.version && <div className="flex justify-end p-2">{offer(text)}</div>}
              </Disclosure>
            ))}
          </div>
        )}
      </Loaded>
      <MoreButton query={history}>Show older versions</MoreButton>
    </Section>
  );
}
