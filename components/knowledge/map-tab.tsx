import { useQuery } from "@tanstack/react-query";
import { Compass } from "lucide-react";
import { useRouter, useSearchParams } from "next/navigation";
import type { FormEvent, ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { useProjectId } from "@/components/projects/in-project";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Empty, Loaded } from "@/components/ui/states";
import { MapExplorer } from "./map-explorer";
import { MapOverview } from "./map-overview";
import { hrefOf } from "./places";

/** Of the source or the run in the URL, or else of the project's latest run. */
export function MapTab(): ReactNode {
  const [search, router, project] = [useSearchParams(), useRouter(), useProjectId()];
  const [source, run] = [search.get("source"), search.get("run")];
  const latest = useQuery(useTRPC().runs.list.queryOptions({ limit: 1, project }, { enabled: !source && !run }));
  const choose = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    router.push(hrefOf({ tab: "map", source: String(new FormData(event.currentTarget).get("source")).trim() }));
  };
  return (
    <div className="grid grid-cols-1 gap-6">
      <form onSubmit={choose} className="grid grid-cols-[minmax(0,1fr)_auto] items-end gap-2">
        <Field
          key={source}
          name="source"
          label="Source"
          defaultValue={source ?? ""}
          placeholder="A folder on the server, or a git URL"
        />
        <Button type="submit" className="sm:h-9">
          Map it
        </Button>
      </form>
      {source || run ? (
        <Mapped key={source ?? run} subject={source ? { source } : { runId: run ?? "" }} />
      ) : (
        <Loaded query={latest} what="the latest run">
          {({ items: [item] }) =>
            item ? (
              <Mapped subject={{ runId: item.id }} />
            ) : (
              <Empty icon={Compass} title="Nothing is mapped yet">
                Give a source to see what an agent would be told about it. After a run, its workspace shows here.
              </Empty>
            )
          }
        </Loaded>
      )}
    </div>
  );
}

function Mapped({ subject }: { subject: { source?: string; runId?: string } }): ReactNode {
  const client = useTRPCClient();
  const map = useQuery({
    queryKey: ["map", subject],
    queryFn: () => client.map.get.mutate(subject),
    refetchOnWindowFocus: false,
  });
  return (
    <Loaded query={map} what="the map">
      {(view) => (
        <MapOverview view={view} runId={subject.runId}>
          {view.map.files > 0 && <MapExplorer subject={subject} />}
        </MapOverview>
      )}
    </Loaded>
  );
}
