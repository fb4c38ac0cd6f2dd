import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Doorway } from "@/components/ui/doorway";

export default function NotFound(): ReactNode {
  return (
    <Doorway title="There is no such page" lead="Check the address, or find what you need from the list of runs.">
      <ButtonLink href="/runs" variant="primary" className="w-full">
        Go to the runs
      </ButtonLink>
    </Doorway>
  );
}
