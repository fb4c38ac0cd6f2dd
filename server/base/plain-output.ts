import { visible } from "@/server/base/visible";

// Colours and cursor moves, then titles and links. Neither may span lines, so that no sequence can swallow output.
// oxlint-disable-next-line no-control-regex
const ANSI = /\u001b\[[0-?]*[ -/]*[@-~]|\u001b\][^\u0007\u001b\n]*(?:\u0007|\u001b\\)|\u001b\([AB0]/g;

/** What a command printed, without its terminal codes. Each redraw of a progress line gets a line of its own. */
export function plainOutput(output: string): string {
  return visible(output.replace(ANSI, "").replace(/\r\n?/g, "\n")).trimEnd();
}
