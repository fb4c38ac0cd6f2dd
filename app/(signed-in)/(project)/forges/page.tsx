import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ForgesScreen } from "@/components/forges/forges-screen";

export const metadata: Metadata = { title: "Forges" };

export default function Page(): ReactNode {
  return <ForgesScreen />;
}
