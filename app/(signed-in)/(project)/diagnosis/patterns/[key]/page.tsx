import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PatternScreen } from "@/components/diagnosis/pattern-screen";

export const metadata: Metadata = { title: "Pattern" };

export default async function Page({ params }: { params: Promise<{ key: string }> }): Promise<ReactNode> {
  const { key } = await params;
  return <PatternScreen key={key} patternKey={key} />;
}
