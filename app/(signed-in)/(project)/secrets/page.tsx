import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SecretsScreen } from "@/components/secrets/secrets-screen";

export const metadata: Metadata = { title: "Secrets" };

export default function Page(): ReactNode {
  return <SecretsScreen />;
}
