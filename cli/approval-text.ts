import { visible } from "@/server/base/visible";
import type { ApprovalRequest } from "@/server/run/records";
import { paint } from "./output";

/** What a held call would do: its diff, its command, or else its arguments. */
export function heldCallText(
  { args, preview }: Pick<ApprovalRequest, "args" | "preview">,
  stream: NodeJS.WriteStream,
): string {
  if (!preview) return visible(typeof args.command === "string" ? `$ ${args.command}` : JSON.stringify(args, null, 2));
  const colour = (line: string): string =>
    line.startsWith("+") ? paint("green", line, stream) : line.startsWith("-") ? paint("red", line, stream) : line;
  return visible(preview).trimEnd().split("\n").map(colour).join("\n");
}
