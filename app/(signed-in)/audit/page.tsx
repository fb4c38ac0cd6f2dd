import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AuditScreen } from "@/components/access/audit-screen";

export const metadata: Metadata = { title: "Audit log" };

export default function Page(): ReactNode {
  return <AuditScreen />;
}
