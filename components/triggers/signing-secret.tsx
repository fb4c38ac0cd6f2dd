import type { ReactNode } from "react";
import { ShownOnce } from "@/components/ui/shown-once";

export function SigningSecret({ secret }: { secret: string }): ReactNode {
  return (
    <ShownOnce label="Signing secret" value={secret}>
      Copy it now: it cannot be shown again. The sender signs each message with it, as Standard Webhooks describes.
    </ShownOnce>
  );
}
