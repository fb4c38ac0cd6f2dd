import type { Metadata } from "next";
import type { ReactNode } from "react";
import { BoardScreen } from "@/components/board/board-screen";

export const metadata: Metadata = { title: "Board" };

export default function Page(): ReactNode {
  return <BoardScreen />;
}
