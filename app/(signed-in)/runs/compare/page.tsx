import type { Metadata } from "next";
import type { ReactNode } from "react";
import { CompareScreen } from "@/components/control/compare-screen";

export const metadata: Metadata = { title: "Compare" };

export default function Page(): ReactNode {
  return <CompareScreen />;
}
