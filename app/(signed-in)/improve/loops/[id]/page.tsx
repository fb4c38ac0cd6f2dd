import type { Metadata } from "next";
import type { ReactNode } from "react";
import { LoopScreen } from "@/components/improve/loop-screen";

export const metadata: Metadata = { title: "Improvement loop" };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <LoopScreen key={id} id={id} />;
}
