import type { ReactNode } from "react";
import { InProject } from "@/components/projects/in-project";

export default function Layout({ children }: { children: ReactNode }): ReactNode {
  return <InProject>{children}</InProject>;
}
