import Link from "next/link";
import type { ReactNode } from "react";
import { describeCanaryMark, type CanaryMark } from "@/server/run/canary";
import { canaryHref } from "./places";

export function CanaryLink({ mark }: { mark: CanaryMark }): ReactNode {
  return (
    <Link href={canaryHref(mark.id)} className="underline">
      {describeCanaryMark(mark)}
    </Link>
  );
}
