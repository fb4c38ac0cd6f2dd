import type { Metadata } from "next";
import type { ReactNode } from "react";
import { EditorScreen } from "@/components/workflow/editor/editor-screen";

export const metadata: Metadata = { title: "Workflow" };

export default function Page(): ReactNode {
  return <EditorScreen />;
}
