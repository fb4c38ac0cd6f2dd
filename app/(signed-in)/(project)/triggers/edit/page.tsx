import type { Metadata } from "next";
import type { ReactNode } from "react";
import { EditTriggerScreen } from "@/components/triggers/edit-screen";

export const metadata: Metadata = { title: "Edit trigger" };

export default function Page(): ReactNode {
  return <EditTriggerScreen />;
}
