import type { Metadata } from "next";
import type { ReactNode } from "react";
import { KnowledgeScreen } from "@/components/knowledge/knowledge-screen";

export const metadata: Metadata = { title: "Knowledge" };

export default function Page(): ReactNode {
  return <KnowledgeScreen />;
}
