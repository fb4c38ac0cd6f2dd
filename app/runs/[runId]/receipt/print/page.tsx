import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ApiProvider } from "@/components/api/client";
import { PrintScreen } from "@/components/receipt/document/print-screen";

interface Props {
  params: Promise<{ runId: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Receipt of ${(await params).runId}` };
}

/** Outside the signed-in layout, which has the navigation. The gate asks for a sign-in all the same. */
export default async function Page({ params }: Props): Promise<ReactNode> {
  const { runId } = await params;
  return (
    <ApiProvider>
      <PrintScreen key={runId} runId={runId} />
    </ApiProvider>
  );
}
