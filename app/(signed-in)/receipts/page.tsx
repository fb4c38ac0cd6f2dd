import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SearchScreen } from "@/components/receipt/search/search-screen";

export const metadata: Metadata = { title: "Receipts" };

export default function Page(): ReactNode {
  return <SearchScreen />;
}
