import { useQuery } from "@tanstack/react-query";
import { useMemo, useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { YamlEditor } from "@/components/contract/yaml-editor";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Code, Verbatim } from "@/components/ui/text";
import { componentOf, plainPath } from "@/server/harness/components";
import { STARTERS } from "./starters";
import type { ShownFile } from "./use-edits";

export type Problems = Outputs["harness"]["check"]["problems"];

interface Props {
  file: ShownFile;
  problems: Problems | undefined;
  /** Null removes the file, and undefined puts back what the version has. Without it, the file is read-only. */
  onEdit: ((text: string | null | undefined) => void) | undefined;
}

export function FilePanel({ file: { path, text, change }, problems, onEdit }: Props): ReactNode {
  const component = componentOf(path);
  // The editor keeps its own text, so it is made anew when that is put back.
  const [reverts, setReverts] = useState(0);
  const revert = (): void => {
    onEdit?.(undefined);
    setReverts(reverts + 1);
  };
  return (
    <div className="panel divide-y [--editor-height:18rem] has-[.cm-focused]:border-accent">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1 py-2 pr-2 pl-3">
        <div className="min-w-0 grow basis-56">
          <Code text={path} className="font-medium" />
          {component && <p className="text-xs text-muted">{STARTERS[component].about}</p>}
        </div>
        {onEdit && change && change !== "added" && (
          <Button variant="quiet" onClick={revert}>
            Put it back
          </Button>
        )}
        {onEdit && change !== "removed" && (
          <Button variant="quiet" onClick={() => onEdit(null)}>
            Remove
          </Button>
        )}
      </div>
      {change === "removed" || text === null ? (
        <p className="px-3 py-6 text-sm text-muted">
          {change
            ? "The next version will not have this file."
            : "This is a binary file. Export the version to change it."}
        </p>
      ) : (
        <Editor key={reverts} path={path} text={text} problems={problems} onEdit={onEdit} />
      )}
      {(component === "system_prompt" || component === "tool_descriptions") && <BuiltInText path={path} />}
    </div>
  );
}

function Editor({ path, text, problems, onEdit }: Omit<Props, "file"> & { path: string; text: string }): ReactNode {
  const [initialText] = useState(text);
  const report = useMemo(() => {
    const placed = (problems ?? []).flatMap(({ path: own, line, column = 1, reason }) =>
      own === path && line ? [{ line, column, endLine: line, endColumn: Infinity, message: reason }] : [],
    );
    return { problems: placed };
  }, [problems, path]);
  const isPlain = !plainPath(path).endsWith(".yaml");
  return <YamlEditor label={path} isPlain={isPlain} initialText={initialText} report={report} onChange={onEdit} />;
}

export function BuiltInText({ path, startsOpen }: { path: string; startsOpen?: boolean }): ReactNode {
  const builtIn = useQuery(useTRPC().harness.builtIn.queryOptions(undefined, { staleTime: Infinity })).data;
  const tool = builtIn?.tools.find(({ name }) => plainPath(path) === `tool-descriptions/${name}.md`);
  const text = componentOf(path) === "system_prompt" ? builtIn?.systemPrompt : tool?.description;
  if (!text) return null;
  return (
    <Disclosure summary={`Belay’s own ${tool ? "description" : "prompt"}`} startsOpen={startsOpen}>
      <Verbatim text={text} />
    </Disclosure>
  );
}
