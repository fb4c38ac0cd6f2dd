import type { Metadata } from "next";
import type { ReactNode } from "react";
import { EvalsScreen } from "@/components/evals/evals-screen";

export const metadata: Metadata = { title: "Evals" };

export default function Page(): ReactNode {
  return <EvalsScreen />;
}
