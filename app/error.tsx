"use client";

import type { ReactNode } from "react";
import { Button, ButtonLink } from "@/components/ui/button";
import { Doorway } from "@/components/ui/doorway";
import { Notice } from "@/components/ui/notice";

export default function PageError({ error }: { error: Error }): ReactNode {
  return (
    <Doorway title="This page could not be shown" lead="Your runs are not affected.">
      <div className="grid gap-3">
        <Notice tone="bad">{error.message}</Notice>
        <Button variant="primary" onClick={() => location.reload()}>
          Reload
        </Button>
        <ButtonLink href="/runs">Go to the runs</ButtonLink>
      </div>
    </Doorway>
  );
}
