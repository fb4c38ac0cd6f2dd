import { oneLine } from "@/server/base/visible";
import type { Line } from "./line";
import { paint, tell, type Style } from "./output";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const CLEAR_LINE = "\r\u001b[2K";

const LOOKS: Record<Line["tone"], { mark: string; style: Style }> = {
  heading: { mark: "", style: "bold" },
  plain: { mark: "  ", style: "reset" },
  quiet: { mark: "    ", style: "dim" },
  good: { mark: "  ✓ ", style: "green" },
  bad: { mark: "  ✗ ", style: "red" },
  warn: { mark: "  ! ", style: "yellow" },
};

/** A run's story on stderr. In a terminal, a last line shows what is going on and for how long. */
export class Progress {
  #timer: NodeJS.Timeout | undefined;

  show(lines: Line[]): void {
    this.pause();
    for (const { tone, text } of lines) {
      const { mark, style } = LOOKS[tone];
      tell(tone === "good" ? paint(style, mark) + text : paint(style, mark + text));
    }
  }

  busy(activity: string): void {
    this.pause();
    if (!process.stderr.isTTY) return;
    const began = Date.now();
    this.#timer = setInterval(() => {
      const elapsed = Date.now() - began;
      const frame = FRAMES[Math.floor(elapsed / FRAME_MS) % FRAMES.length];
      const text = oneLine(activity, Math.max(10, process.stderr.columns - 16));
      process.stderr.write(
        `${CLEAR_LINE}  ${paint("cyan", frame ?? "")} ${text} ${paint("dim", `${Math.floor(elapsed / 1000)} s`)}`,
      );
    }, FRAME_MS);
  }

  pause(): void {
    if (this.#timer === undefined) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
    process.stderr.write(CLEAR_LINE);
  }
}
