import { ArrowLeft } from "lucide-react";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { TextArea } from "@/components/ui/field";
import { oneLine } from "@/server/base/visible";

export interface PageProps {
  name: string;
  version: number | undefined;
  isEditing: boolean;
}

export const ROW = "block px-4 py-3 -outline-offset-2 hover:bg-wash/60";

export function Heading({
  back,
  title,
  children,
}: {
  back: { href: string; label: string };
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <header className="mb-5">
      <Link href={back.href} className="inline-flex items-center gap-1 text-sm text-muted hover:text-ink">
        <ArrowLeft className="size-3.5" /> {back.label}
      </Link>
      <div className="mt-1 flex flex-wrap items-center justify-between gap-3">
        <h1 className="min-w-0 text-xl font-semibold tracking-tight">{oneLine(title)}</h1>
        <div className="flex flex-wrap gap-2">{children}</div>
      </div>
    </header>
  );
}

export function TextField(props: ComponentProps<typeof TextArea>): ReactNode {
  const look = "w-full rounded-md border border-line-strong bg-panel px-2.5 py-2 font-mono text-[16px] sm:text-sm";
  return <TextArea required rows={18} className={look} {...props} />;
}
