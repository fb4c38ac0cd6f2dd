import { Printer } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Logo } from "@/components/ui/logo";

/** A page with no navigation. Its bar is left off the paper. */
export function Sheet({
  bar,
  mayPrint,
  children,
}: {
  bar: ReactNode;
  mayPrint: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="mx-auto max-w-3xl px-4 pb-16 sm:px-8 print:max-w-none print:p-0">
      <header className="mb-6 flex min-h-16 items-center gap-3 border-b py-2 text-sm print:hidden">
        <Logo size={22} />
        <div className="flex min-w-0 grow flex-wrap items-center justify-between gap-x-3 gap-y-1">{bar}</div>
        <Button icon={<Printer />} disabled={!mayPrint} onClick={() => print()}>
          Print
        </Button>
      </header>
      <main>{children}</main>
    </div>
  );
}
