import type { ReactNode } from "react";
import { ApiProvider } from "@/components/api/client";
import { Shell } from "@/components/shell/shell";

export default function SignedInLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <ApiProvider>
      <Shell>{children}</Shell>
    </ApiProvider>
  );
}
