import type { Metadata } from "next";
import type { ReactNode } from "react";
import { WebhooksScreen } from "@/components/webhooks/webhooks-screen";

export const metadata: Metadata = { title: "Webhooks" };

export default function Page(): ReactNode {
  return <WebhooksScreen />;
}
