import type { Metadata } from "next";
import type { ReactNode } from "react";
import { JoinScreen } from "@/components/sign-in/join-screen";

export const metadata: Metadata = { title: "Join" };

export default function Page(): ReactNode {
  return <JoinScreen />;
}
