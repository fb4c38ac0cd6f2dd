import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AutonomyScreen } from "@/components/autonomy/autonomy-screen";

export const metadata: Metadata = { title: "Autonomy" };

export default function Page(): ReactNode {
  return <AutonomyScreen />;
}
