import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SharedScreen } from "@/components/receipt/document/shared-screen";

export const metadata: Metadata = { title: "Shared receipt", robots: { index: false, follow: false } };

export default function Page(): ReactNode {
  return <SharedScreen />;
}
