import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AblationScreen } from "@/components/ablation/ablation-screen";

export const metadata: Metadata = { title: "Ablation" };

export default function Page(): ReactNode {
  return <AblationScreen />;
}
