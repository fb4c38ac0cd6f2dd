"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { StartLoopDialog } from "@/components/improve/start-loop-dialog";
import { filterLook } from "@/components/ui/choice";
import { MoreButton } from "@/components/ui/more-button";
import { PageHeader } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { Empty, Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { CaseList } from "./case-list";
import { EvalList } from "./eval-list";
import { StartDialog } from "./start-dialog";

export function EvalsScreen(): ReactNode {
  const canStart = useCan("author");
  const asked = useSearchParams().get("suite");
  const suites = useInfiniteQuery(
    useTRPC().suites.list.infiniteQueryOptions({}, { getNextPageParam: ({ nextCursor }) => nextCursor }),
  );
  const all = suites.data?.pages.flatMap(({ items }) => items) ?? [];
  const chosen = (all.find(({ name }) => name === asked) ?? all[0])?.name;
  return (
    <>
      <PageHeader title="Evals" lead="How often a harness, a model or an agent gets a suite of contracts verified.">
        {canStart && chosen && (
          <div key={chosen} className="flex flex-wrap gap-2">
            <StartLoopDialog suites={[chosen]} />
            <StartDialog suite={chosen} />
          </div>
        )}
      </PageHeader>
      <Loaded query={suites} what="the suites">
        {() =>
          chosen === undefined ? (
            <Empty icon={FlaskConical} title="No suite yet">
              Choose "Make a regression case" on a run, or store a folder of contracts with{" "}
              <Code text="belay evals save FOLDER" className="text-ink" />.{" "}
              <Code text="belay eval starter" className="text-ink" /> runs the suite that comes with Belay.
            </Empty>
          ) : (
            <div className="grid grid-cols-1 gap-6">
              <fieldset aria-label="Suites" className="flex min-w-0 flex-wrap items-center gap-2">
                {all.map(({ name, cases }) => (
                  <button
                    key={name}
                    type="button"
                    aria-pressed={name === chosen}
                    className={`${filterLook(name === chosen)} max-w-full truncate`}
                    onClick={() => setQuery({ suite: name })}
                  >
                    <span className="font-medium">{name}</span> · {cases}
                  </button>
                ))}
                <MoreButton query={suites}>Show older suites</MoreButton>
              </fieldset>
              <EvalList suite={chosen} />
              <CaseList key={chosen} suite={chosen} />
            </div>
          )
        }
      </Loaded>
    </>
  );
}
