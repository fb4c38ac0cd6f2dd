import type { Metadata } from "next";
import type { ReactNode } from "react";
import { MembersScreen } from "@/components/access/members-screen";

export const metadata: Metadata = { title: "Members" };

export default function Page(): ReactNode {
  return <MembersScreen />;
}
