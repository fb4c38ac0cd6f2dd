import { clsx } from "clsx";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { Spinner } from "./spinner";

const VARIANTS = {
  primary: "border-transparent bg-accent-solid text-white hover:brightness-95",
  plain: "border-line-strong bg-panel text-ink hover:bg-wash",
  danger: "border-bad/40 bg-bad-soft text-bad hover:border-bad",
  quiet: "border-transparent text-muted hover:bg-wash hover:text-ink",
};

interface Look {
  variant?: keyof typeof VARIANTS;
  className?: string;
}

function classesOf({ variant = "plain", className }: Look): string {
  return clsx(
    "inline-flex h-10 shrink-0 items-center justify-center gap-1.5 rounded-md border px-3 text-sm font-medium whitespace-nowrap disabled:opacity-50 sm:h-8",
    VARIANTS[variant],
    className,
  );
}

export function Button({
  variant,
  className,
  icon,
  busy,
  disabled,
  children,
  ...props
}: ComponentProps<"button"> & Look & { icon?: ReactNode; busy?: boolean }): ReactNode {
  return (
    <button type="button" className={classesOf({ variant, className })} disabled={disabled || busy} {...props}>
      {busy ? <Spinner /> : icon}
      {children}
    </button>
  );
}

export function ButtonLink({ variant, className, ...props }: ComponentProps<typeof Link> & Look): ReactNode {
  return <Link className={classesOf({ variant, className })} {...props} />;
}
