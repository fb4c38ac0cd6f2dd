import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { Look, Stretch } from "./ansi";

type Classes = Record<NonNullable<Look["colour"]>, string>;

const TEXT: Classes = {
  plain: "text-ink",
  red: "text-bad",
  green: "text-good",
  yellow: "text-warn",
  blue: "text-accent",
  magenta: "text-magenta",
  cyan: "text-cyan",
};

const BEHIND: Classes = {
  plain: "bg-wash",
  red: "bg-bad/12",
  green: "bg-good/12",
  yellow: "bg-warn/12",
  blue: "bg-accent/12",
  magenta: "bg-magenta/12",
  cyan: "bg-cyan/12",
};

/** A terminal's colours become the theme's own, and a background only a tint, so that all text stays readable. */
export function Coloured({ stretches }: { stretches: Stretch[] }): ReactNode {
  return stretches.map(({ text, look }, index) => {
    const { bold, italic, underline, inverse, colour = bold ? "plain" : undefined } = look;
    const background = inverse ? (colour ?? "plain") : look.background;
    const className = clsx(
      colour && TEXT[colour],
      background && BEHIND[background],
      bold && "font-semibold",
      italic && "italic",
      underline && "underline",
    );
    return className ? (
      <span key={index} className={className}>
        {text}
      </span>
    ) : (
      text
    );
  });
}
