import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ImproveScreen } from "@/components/improve/improve-screen";

export const metadata: Metadata = { title: "Improve" };

export default function Page(): ReactNode {
  return <ImproveScreen />;
}
