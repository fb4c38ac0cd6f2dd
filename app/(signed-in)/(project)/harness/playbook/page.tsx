import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PlaybookScreen } from "@/components/harness/playbook-screen";

export const metadata: Metadata = { title: "Playbook" };

export default function Page(): ReactNode {
  return <PlaybookScreen />;
}
