import { clsx } from "clsx";
import { CircleCheck, CircleX, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONE_SURFACE, TONE_TEXT, type Tone } from "./tone";

const ICONS = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleX };

export function Notice({ tone, action, children }: { tone: Tone; action?: ReactNode; children: ReactNode }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={clsx(
        "flex flex-wrap items-center gap-x-3 gap-y-2 rounded-lg border px-3 py-2 text-sm",
        TONE_SURFACE[tone],
      )}
    >
      <div className="flex min-w-0 grow basis-56 gap-2">
        <Icon className={clsx("mt-0.5", TONE_TEXT[tone])} />
        <div className="min-w-0 whitespace-pre-wrap">{children}</div>
      </div>
      {action}
    </div>
  );
}
