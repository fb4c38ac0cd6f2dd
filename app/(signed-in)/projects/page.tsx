import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ProjectsScreen } from "@/components/projects/projects-screen";

export const metadata: Metadata = { title: "Projects" };

export default function Page(): ReactNode {
  return <ProjectsScreen />;
}
