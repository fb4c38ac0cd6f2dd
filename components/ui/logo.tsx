import type { ReactNode } from "react";

export function Logo({ size }: { size: number }): ReactNode {
  // oxlint-disable-next-line nextjs/no-img-element
  return <img src="/icon.svg" alt="" width={size} height={size} className="max-w-none" />;
}
