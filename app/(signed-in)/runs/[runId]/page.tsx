import type { Metadata } from "next";
import type { ReactNode } from "react";
import { RunScreen } from "@/components/run/run-screen";

interface Props {
  params: Promise<{ runId: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).runId };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  const { runId } = await params;
  return <RunScreen key={runId} runId={runId} />;
}
