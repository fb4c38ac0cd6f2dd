"use client";

import type { ReactNode } from "react";
import { PageHeader } from "@/components/ui/page";
import { CanaryList } from "./canary-list";

export function ImproveScreen(): ReactNode {
  return (
    <>
      <PageHeader title="Improve" lead="Changes to the harness, and what proves them." />
      <CanaryList />
    </>
  );
}
