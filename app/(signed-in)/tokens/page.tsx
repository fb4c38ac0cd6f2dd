import type { Metadata } from "next";
import type { ReactNode } from "react";
import { TokensScreen } from "@/components/access/tokens-screen";

export const metadata: Metadata = { title: "Tokens" };

export default function Page(): ReactNode {
  return <TokensScreen />;
}
