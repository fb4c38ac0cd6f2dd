import type { Metadata } from "next";
import type { ReactNode } from "react";
import { DiffScreen } from "@/components/harness/diff-screen";

export const metadata: Metadata = { title: "Harness diff" };

export default function Page(): ReactNode {
  return <DiffScreen />;
}
