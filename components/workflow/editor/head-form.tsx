import type { ReactNode } from "react";
import { Declarations, type Change } from "./declarations";
import { Group, TextField } from "./fields";
import { textAt, type Sketch } from "./sketch";
import { setInHead } from "./stage-edits";

/** What belongs to the workflow as a whole. */
export function HeadForm({ sketch: { tree }, change }: { sketch: Sketch; change: Change }): ReactNode {
  const at = (...path: string[]): { value: string; onChange(value: string): void } => ({
    value: textAt(tree, path),
    onChange: (value) => change((text) => setInHead(text, path, value)),
  });
  return (
    <>
      <Group title="About">
        <TextField
          label="Name"
          hint="Under another name, it is saved as another workflow."
          isCode
          {...at("workflow")}
        />
        <TextField label="Objective" {...at("objective")} />
        <TextField label="Source" placeholder="That of the stages" isCode {...at("workspace", "source")} />
      </Group>
      <Group title="Budget over all stages">
        <div className="grid grid-cols-3 gap-2">
          <TextField label="US dollars" placeholder="Any" {...at("budget", "usd")} />
          <TextField label="Minutes" placeholder="Any" {...at("budget", "minutes")} />
          <TextField label="Turns" placeholder="Any" {...at("budget", "turns")} />
        </div>
      </Group>
      <Group title="Parameters">
        <Declarations noun="parameter" tree={tree} path={["parameters"]} change={change} />
      </Group>
    </>
  );
}
