import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { setQuery } from "@/components/ui/query";
import { oneLine } from "@/server/base/visible";
import { diffHref } from "./places";
import { unsavedOn, type Unsaved } from "./use-edits";

/** The changes are to a version that is not, or is no longer, the current one. */
export function Overtaken({
  unsaved: { basedOn, texts },
  current,
  onMove,
}: {
  unsaved: Unsaved;
  current: number;
  onMove(moved: Unsaved | undefined): void;
}): ReactNode {
  const trpc = useTRPC();
  const target = useQuery(trpc.harness.get.queryOptions({ version: String(current) })).data;
  const changes = useQuery(trpc.harness.diff.queryOptions({ from: basedOn, to: current })).data?.changes;
  const both = changes?.filter(({ path }) => Object.hasOwn(texts, path)).map(({ path }) => oneLine(path)) ?? [];
  const move = target && changes && (
    <Button
      onClick={() => {
        onMove(unsavedOn(target, texts));
        setQuery({ version: undefined });
      }}
    >
      Move my changes to version {current}
    </Button>
  );
  return (
    <Notice tone="warn" action={move}>
      Version {current} is current, and you are changing version {basedOn}, so you can only save a draft.{" "}
      {both.length > 0 && `Moving your changes replaces what it has in ${both.join(", ")}. `}
      <Link href={diffHref(basedOn, current)} className="underline">
        See what differs
      </Link>
    </Notice>
  );
}
