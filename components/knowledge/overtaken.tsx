import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { Draft } from "./use-draft";

/** Someone has saved a version since the editing began. */
export function Overtaken({
  draft,
  newest,
}: {
  draft: Pick<Draft<never>, "basedOn" | "rebase">;
  newest: number;
}): ReactNode {
  if (draft.basedOn === newest) return null;
  return (
    <Notice tone="warn" action={<Button onClick={() => draft.rebase(newest)}>Replace it with mine</Button>}>
      Version {newest} was saved while you edited version {draft.basedOn}. Cancel to read it.
    </Notice>
  );
}
