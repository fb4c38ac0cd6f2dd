"use client";

import { useQuery } from "@tanstack/react-query";
import { ChartLine } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { BacklogNotice, whileCounting } from "@/components/metrics/backlog";
import { useProjectId } from "@/components/projects/in-project";
import { ButtonLink } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { PageHeader } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { Loaded } from "@/components/ui/states";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { HarnessTabs } from "./harness-tabs";
import { MaturityPanel } from "./maturity-panel";
import { SheetSection } from "./sheet-section";

const LISTED_CONTRACTS = 100;

export function HarnessScreen(): ReactNode {
  const [trpc, project] = [useTRPC(), useProjectId()];
  const contract = useSearchParams().get("contract") || undefined;
  const sheet = useQuery(trpc.harness.sheet.queryOptions({ contract }, { refetchInterval: whileCounting }));
  const saved = useQuery(trpc.contracts.list.queryOptions({ limit: LISTED_CONTRACTS })).data?.items ?? [];
  const names = [...(sheet.data?.contracts ?? []), ...saved].map(({ name }) => name).concat(contract ?? []);
  const metrics = new URLSearchParams({ ...(project && { project }), ...(contract && { contract }) });
  return (
    <>
      <PageHeader title="Harness" lead="What surrounds the model: as it is configured, and as the latest runs used it.">
        <div className="flex min-w-0 items-center gap-2 sm:max-w-sm">
          <Choice
            label="Contract"
            any="The whole project"
            value={contract}
            options={Object.fromEntries(names.toSorted().map((name) => [name, { label: oneLine(name) }]))}
            onChange={(name) => setQuery({ project, contract: name })}
          />
          <ButtonLink href={`/metrics?${metrics}`}>
            <ChartLine /> Metrics
          </ButtonLink>
        </div>
      </PageHeader>
      <HarnessTabs current="Sheet" />
      <Loaded query={sheet} what="the harness sheet">
        {(data) => (
          <div className="grid grid-cols-1 gap-4">
            <BacklogNotice backlog={data.backlog} />
            <MaturityPanel maturity={data.maturity} />
            <p className="text-sm text-muted">{basisOf(data)}</p>
            {data.sections.map((section) => (
              <SheetSection key={section.id} {...section} />
            ))}
          </div>
        )}
      </Loaded>
    </>
  );
}

function basisOf({ contracts, runs }: Outputs["harness"]["sheet"]): string {
  const versions = contracts.map(({ name, version }) => `${oneLine(name, 40)} (version ${version})`).join(", ");
  const used = runs === 0 ? "No run has finished yet." : `Used: the latest ${counted(runs, "finished run")}.`;
  return `${versions ? `Configured: ${versions}.` : "There is no contract yet."} ${used}`;
}
