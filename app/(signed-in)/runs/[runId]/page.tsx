import type { Metadata } from "next";
import type { ReactNode } from "react";
import { RunScreen } from "@/components/run/run-screen";

export const metadata: Metadata = { title: "Run" };

export default async function Page({ params }: { params: Promise<{ runId: string }> }): Promise<ReactNode> {
  const { runId } = await params;
  return <RunScreen key={runId} runId={runId} />;
}
