import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ReceiptScreen } from "@/components/receipt/receipt-screen";

export const metadata: Metadata = { title: "Receipt" };

export default async function Page({ params }: { params: Promise<{ runId: string }> }): Promise<ReactNode> {
  const { runId } = await params;
  return <ReceiptScreen key={runId} runId={runId} />;
}
