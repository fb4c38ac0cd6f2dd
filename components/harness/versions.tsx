import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { CircleCheck, CircleDashed, History } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import type { Status } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Confirm } from "@/components/ui/confirm";
import { oneLine } from "@/server/base/visible";

export type Version = Outputs["harness"]["versions"]["items"][number];

const CHOICES = 200;

export const STANDING: Record<Version["standing"], Status> = {
  current: { label: "Current", tone: "good", icon: CircleCheck },
  earlier: { label: "Earlier", tone: "neutral", icon: History },
  draft: { label: "Draft", tone: "accent", icon: CircleDashed },
};

export function VersionChoice({
  value,
  ...props
}: {
  label: string;
  any: string;
  value: string | undefined;
  onChange(value: string | undefined): void;
}): ReactNode {
  const versions = useQuery(useTRPC().harness.versions.queryOptions({ limit: CHOICES })).data?.items ?? [];
  // With a letter first, since an object puts keys that are numbers in rising order.
  const options = Object.fromEntries(
    versions.map(({ number, message }) => [`v${number}`, { label: `Version ${number}: ${oneLine(message, 60)}` }]),
  );
  const chosen = value?.replace(/^(?=\d+$)/, "v");
  if (chosen) options[chosen] ??= { label: oneLine(chosen, 20) };
  return <Choice {...props} value={chosen} options={options} className="grow basis-40 sm:max-w-xs" />;
}

/** Rolls back to an earlier version, or promotes a draft. It is refused if `current` no longer is. */
export function MakeCurrent({ version, current }: { version: Version; current: number }): ReactNode {
  const [trpc, cache, can] = [useTRPC(), useQueryClient(), useCan("lead")];
  const activate = useMutation(
    trpc.harness.activate.mutationOptions({ onSettled: () => cache.invalidateQueries(trpc.harness.pathFilter()) }),
  );
  const { number, standing } = version;
  if (!can || number === current) return null;
  const action = standing === "earlier" && number < current ? "Roll back" : "Make current";
  return (
    <Confirm
      trigger={<Button aria-label={`${action}: version ${number}`}>{action}</Button>}
      title={`Use version ${number} in place of version ${current}?`}
      lead="New runs get it. Runs that have begun keep their version, and no version is lost."
      action={action}
      onConfirm={() => activate.mutateAsync({ version: number, from: current })}
    />
  );
}
