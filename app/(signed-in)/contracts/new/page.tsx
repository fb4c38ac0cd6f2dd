import type { Metadata } from "next";
import type { ReactNode } from "react";
import { NewRunScreen } from "@/components/contract/new-run-screen";

export const metadata: Metadata = { title: "New run" };

export default function Page(): ReactNode {
  return <NewRunScreen />;
}
