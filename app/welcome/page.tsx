import type { Metadata } from "next";
import type { ReactNode } from "react";
import { WelcomeScreen } from "@/components/sign-in/welcome-screen";

export const metadata: Metadata = { title: "Welcome" };

export default function Page(): ReactNode {
  return <WelcomeScreen />;
}
