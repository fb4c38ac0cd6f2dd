import { useMemo, type ReactNode } from "react";
import { DiffLines } from "@/components/diff/diff-lines";
import { allLines, editLines } from "@/components/diff/file-diffs";
import { ArgumentList } from "@/components/effects/argument-list";
import { Code, Command, Json, Verbatim } from "@/components/ui/text";
import type { ToolFacts } from "@/server/run/rights";
import type { ToolCall } from "@/server/run/values";

const FIRST_LINES = 30;

/** The arguments are whatever the model sent, so each form falls back to JSON. */
export function CallArguments({ call, tool }: { call: ToolCall; tool: ToolFacts | undefined }): ReactNode {
  const args = (call.args ?? {}) as Record<string, unknown>;
  const lines = useMemo(() => {
    const { old, new: replacement, content } = (call.args ?? {}) as Record<string, unknown>;
    if (call.name === "edit_file" && typeof old === "string" && typeof replacement === "string")
      return editLines(old, replacement);
    return call.name === "write_file" && typeof content === "string" ? allLines(content, "added") : undefined;
  }, [call.name, call.args]);

  if (lines)
    return <DiffLines lines={lines} path={typeof args.path === "string" ? args.path : undefined} first={FIRST_LINES} />;
  if (typeof call.args === "string") return <Verbatim text={call.args} />;
  if (call.name === "run_command" && typeof args.command === "string") return <Command text={args.command} />;
  if (typeof args !== "object" || Array.isArray(args)) return <Json value={call.args} />;
  if (!tool && Object.keys(args).join() === "path") return null;
  return (
    <>
      {tool && (
        <p className="px-3 py-1.5">
          <Code text={tool.action} />
        </p>
      )}
      <ArgumentList args={args} />
    </>
  );
}
