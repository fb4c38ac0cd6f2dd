import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { VersionDiff } from "@/components/diff/version-diff";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { MoreButton } from "@/components/ui/more-button";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";

const VERSIONS_PER_PAGE = 10;
const EDITOR = -1;

interface Props {
  of?: "contracts" | "workflows";
  project: string | undefined;
  name: string;
  /** What is in the editor. */
  text: string;
  onUse: ((text: string, version: number) => void) | undefined;
}

/** The two routers ask and answer alike, as far as versions go. */
function useVersioned(of: Props["of"] = "contracts"): ReturnType<typeof useTRPC>["contracts"] {
  return useTRPC()[of as "contracts"];
}

export function VersionsSection(props: Props): ReactNode {
  const { project, name } = props;
  const history = useInfiniteQuery(
    useVersioned(props.of).versions.infiniteQueryOptions(
      { project, name, limit: VERSIONS_PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor },
    ),
  );
  const versions = history.data?.pages.flatMap(({ items }) => items) ?? [];
  return (
    <Section title="Versions" note={oneLine(name)}>
      <Loaded query={history} what="the versions" rows={1}>
        {() => (
          <div className="panel divide-y">
            {versions.length === 0 && (
              <p className="px-3 py-2 text-sm text-muted">None yet. Save it, or start a run, to make the first.</p>
            )}
            {versions.map(({ version, runs, savedAt }) => (
              <Disclosure
                key={version}
                summary={
                  <>
                    <span className="grow font-medium whitespace-nowrap">Version {version}</span>{" "}
                    <span className="text-xs text-muted">
                      {counted(runs, "run")}, <TimeAgo at={savedAt} />
                    </span>
                  </>
                }
              >
                <Comparison {...props} version={version} all={versions.map((each) => each.version)} />
              </Disclosure>
            ))}
          </div>
        )}
      </Loaded>
      <MoreButton query={history}>Show older versions</MoreButton>
    </Section>
  );
}

function Comparison({
  of,
  project,
  name,
  text,
  onUse,
  version,
  all,
}: Props & { version: number; all: number[] }): ReactNode {
  const { get } = useVersioned(of);
  const [other, setOther] = useState(version - 1);
  const own = useQuery(get.queryOptions({ project, name, version }, { staleTime: Infinity }));
  // With no other version to load, this is the query above.
  const compared = useQuery(
    get.queryOptions({ project, name, version: other > 0 ? other : version }, { staleTime: Infinity }),
  );
  const others = [...new Set([version - 1, ...all])].filter((each) => each !== version);
  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-2 p-2 pl-3">
        <label className="flex items-center gap-2 text-sm">
          Changes from
          <select
            value={other}
            onChange={({ target }) => setOther(Number(target.value))}
            className="h-10 rounded-md border border-line-strong bg-panel px-2 sm:h-8"
          >
            {others.map((each) => (
              <option key={each} value={each}>
                {each === 0 ? "nothing" : `version ${each}`}
              </option>
            ))}
            <option value={EDITOR}>the editor</option>
          </select>
        </label>
        {onUse && own.data && own.data.text !== text && (
          <Button onClick={() => onUse(own.data.text, version)}>Use this version</Button>
        )}
      </div>
      <Loaded query={own} what="the version" rows={1}>
        {({ text: after }) => (
          <Loaded query={compared} what="the other version" rows={1}>
            {({ text: before }) => (
              <VersionDiff before={other > 0 ? before : other === EDITOR ? text : ""} after={after} />
            )}
          </Loaded>
        )}
      </Loaded>
    </>
  );
}
