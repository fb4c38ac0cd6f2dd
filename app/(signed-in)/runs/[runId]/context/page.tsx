import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ContextScreen } from "@/components/context/context-screen";

interface Props {
  params: Promise<{ runId: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Context of ${(await params).runId}` };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  const { runId } = await params;
  return <ContextScreen key={runId} runId={runId} />;
}
