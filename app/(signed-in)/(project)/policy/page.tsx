import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PolicyScreen } from "@/components/policy/policy-screen";

export const metadata: Metadata = { title: "Policy" };

export default function Page(): ReactNode {
  return <PolicyScreen />;
}
