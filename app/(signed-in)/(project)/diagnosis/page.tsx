import type { Metadata } from "next";
import type { ReactNode } from "react";
import { OverviewScreen } from "@/components/diagnosis/overview-screen";

export const metadata: Metadata = { title: "Diagnosis" };

export default function Page(): ReactNode {
  return <OverviewScreen />;
}
