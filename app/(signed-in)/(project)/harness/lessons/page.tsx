import type { Metadata } from "next";
import type { ReactNode } from "react";
import { LessonsScreen } from "@/components/ladder/lessons-screen";

export const metadata: Metadata = { title: "Lessons" };

export default function Page(): ReactNode {
  return <LessonsScreen />;
}
