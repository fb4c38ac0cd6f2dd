import type { Metadata } from "next";
import type { ReactNode } from "react";
import { FilesScreen } from "@/components/harness/files-screen";

export const metadata: Metadata = { title: "Harness files" };

export default function Page(): ReactNode {
  return <FilesScreen />;
}
