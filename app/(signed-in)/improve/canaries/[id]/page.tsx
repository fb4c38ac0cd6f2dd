import type { Metadata } from "next";
import type { ReactNode } from "react";
import { CanaryScreen } from "@/components/improve/canary-screen";

export const metadata: Metadata = { title: "Canary" };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <CanaryScreen key={id} id={id} />;
}
