import type { Metadata } from "next";
import type { ReactNode } from "react";
import { MemoryScreen } from "@/components/memory/memory-screen";

export const metadata: Metadata = { title: "Memory" };

export default function Page(): ReactNode {
  return <MemoryScreen />;
}
