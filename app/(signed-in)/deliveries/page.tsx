import type { Metadata } from "next";
import type { ReactNode } from "react";
import { DeliveriesScreen } from "@/components/delivery/deliveries-screen";

export const metadata: Metadata = { title: "Deliveries" };

export default function Page(): ReactNode {
  return <DeliveriesScreen />;
}
