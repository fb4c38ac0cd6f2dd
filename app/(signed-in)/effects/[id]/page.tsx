import type { Metadata } from "next";
import type { ReactNode } from "react";
import { EffectScreen } from "@/components/effects/effect-screen";

export const metadata: Metadata = { title: "Effect" };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <EffectScreen key={id} id={id} />;
}
