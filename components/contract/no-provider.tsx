import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import { Code } from "@/components/ui/text";

export function NoProvider({ children }: { children?: ReactNode }): ReactNode {
  return (
    <Notice tone="warn">
      No model provider is configured. Start Belay with <Code text="ANTHROPIC_API_KEY" />,{" "}
      <Code text="OPENAI_API_KEY" />, <Code text="GEMINI_API_KEY" /> or <Code text="BELAY_COMPATIBLE_BASE_URL" /> set.{" "}
      {children}
    </Notice>
  );
}
