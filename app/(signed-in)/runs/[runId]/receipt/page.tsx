import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ReceiptScreen } from "@/components/receipt/receipt-screen";

interface Props {
  params: Promise<{ runId: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Receipt of ${(await params).runId}` };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  const { runId } = await params;
  return <ReceiptScreen key={runId} runId={runId} />;
}
