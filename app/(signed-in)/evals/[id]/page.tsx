import type { Metadata } from "next";
import type { ReactNode } from "react";
import { EvalScreen } from "@/components/evals/eval-screen";

export const metadata: Metadata = { title: "Eval" };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <EvalScreen key={id} id={id} />;
}
