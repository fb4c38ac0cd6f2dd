import type { ReactNode } from "react";
import { oneLine } from "@/server/base/visible";
import { DESTINATIONS } from "@/server/contract/deliver";
import { itemsOf, type Data, type Path } from "@/server/contract/edit";
import { readFlag } from "@/server/contract/quantities";
import { ACTIONS } from "@/server/workflow/actions";
import { DEFAULT_MAX_ITEMS, DEFAULT_PARALLEL, type ActionKind, type StageKind } from "@/server/workflow/definition";
import { stagesBefore } from "@/server/workflow/graph";
import { Declarations, type Change } from "./declarations";
import { ChoiceField, Group, Pairs, TextField, Tick } from "./fields";
import { keysAt, nodeAt, textAt, type Sketch, type SketchedStage } from "./sketch";
import { addKey, connect, disconnect, mayNeed, renameKey, setInStage, setLoop } from "./stage-edits";

const HERE = "Written here";
const ELSEWHERE = "A file or a saved contract";

interface Props {
  sketch: Sketch;
  stage: SketchedStage;
  change: Change;
}

/** Ties controls to the keys of one stage. */
interface Keys {
  set(path: Path, value: Data): void;
  at(...path: string[]): { value: string; onChange(value: string): void };
  flagAt(...path: string[]): { isOn: boolean; onChange(isOn: boolean): void };
  earlier(kind?: StageKind): string[];
}

function keysOf({ sketch, stage: { name, node }, change }: Props): Keys {
  const set = (path: Path, value: Data): void => void change((text) => setInStage(text, name, path, value));
  const before = stagesBefore(sketch, name);
  return {
    set,
    at: (...path) => ({ value: textAt(node, path), onChange: (value) => set(path, value) }),
    flagAt: (...path) => ({
      isOn: readFlag(textAt(node, path)) === true,
      onChange: (isOn) => set(path, isOn ? "true" : ""),
    }),
    earlier: (kind) =>
      sketch.stages
        .filter((each) => before.includes(each.name) && (!kind || each.kind === kind))
        .map((each) => each.name),
  };
}

export function StageForm({ onRename, ...props }: Props & { onRename(to: string): void }): ReactNode {
  const { name, kind, node } = props.stage;
  const { at } = keysOf(props);
  const values = ["stages", name, "with"];
  return (
    <>
      <Group title="Stage">
        <TextField label="Name" isCode value={name} onChange={onRename} />
        {kind === "contract" && <ContractFields {...props} />}
        {kind === "gate" && <GateFields {...props} />}
        {kind && kind !== "contract" && kind !== "gate" && <ActionFields {...props} kind={kind} />}
      </Group>
      <Needs {...props} />
      <Group title="Start">
        <div className="grid grid-cols-[minmax(0,1fr)_5.5rem] gap-2">
          <TextField label="Only when" placeholder="Always" hint="A CEL condition." isCode {...at("when")} />
          <TextField label="Wait first" placeholder="0m" {...at("wait")} />
        </div>
      </Group>
      <Loop {...props} />
      {kind !== "deliver" && (
        <Group title="Inputs">
          <Pairs
            noun="input"
            pairs={keysAt(node, ["with"]).map((key) => [key, textAt(node, ["with", key])])}
            onAdd={(key) => props.change((text) => addKey(text, values, key, "'text'"))}
            onRename={(from, to) => props.change((text) => renameKey(text, values, from, to))}
            onChange={(key, value) => at("with", key).onChange(value)}
          />
        </Group>
      )}
      {kind === "contract" && <Handing {...props} />}
    </>
  );
}

function ContractFields(props: Props): ReactNode {
  const { name, node } = props.stage;
  const { at, flagAt, set, earlier } = keysOf(props);
  const isInline = nodeAt(node, ["contract"])?.kind === "map";
  const checksOnly = flagAt("checks_only");
  return (
    <>
      <ChoiceField
        label="Contract"
        value={isInline ? HERE : ELSEWHERE}
        options={[HERE, ELSEWHERE]}
        onChange={(way) => set(["contract"], way === HERE ? { objective: "Say what this stage achieves." } : name)}
      />
      {isInline ? (
        <TextField label="Objective" hint="Its checks and tools are in the YAML." {...at("contract", "objective")} />
      ) : (
        <TextField label="File or name" isCode {...at("contract")} onChange={(to) => to && set(["contract"], to)} />
      )}
      <Tick label="Run only its checks, with no agent" {...checksOnly} />
      {checksOnly.isOn && (
        <ChoiceField label="On the commit of" none="The change so far" options={earlier("deliver")} {...at("from")} />
      )}
      <Tick label="Go on if it ends unverified" {...flagAt("allow_unverified")} />
    </>
  );
}

function GateFields(props: Props): ReactNode {
  const { at, flagAt } = keysOf(props);
  const question = nodeAt(props.stage.node, ["gate"])?.kind === "map" ? at("gate", "ask") : at("gate");
  return (
    <>
      <TextField label="Question" value={question.value} onChange={(asked) => asked && question.onChange(asked)} />
      <TextField label="Expires after" placeholder="14d" {...at("gate", "expires")} />
      <Tick label="Not for whoever started it" {...flagAt("gate", "not_author")} />
    </>
  );
}

function ActionFields({ kind, ...props }: Props & { kind: ActionKind }): ReactNode {
  const { at, earlier } = keysOf(props);
  const { about, options } = ACTIONS[kind];
  const destination = textAt(props.stage.node, [kind]) ? at(kind) : at(kind, "to");
  return (
    <>
      {about && (
        <ChoiceField label="About" none="The nearest stage" options={earlier(about.kind)} {...at(kind, "stage")} />
      )}
      {kind === "deliver" && (
        <ChoiceField label="As" options={DESTINATIONS} {...destination} value={destination.value || DESTINATIONS[0]} />
      )}
      {"forge" in options.shape && <TextField label="Forge" placeholder="The only one" isCode {...at(kind, "forge")} />}
      {"target" in options.shape && (
        <TextField label="Target" placeholder="The default branch" isCode {...at(kind, "target")} />
      )}
    </>
  );
}

function Needs({ sketch, stage: { name, needs }, change }: Props): ReactNode {
  const possible = sketch.stages.map((each) => each.name).filter((each) => mayNeed(sketch, each, name));
  const offered = [...new Set([...possible, ...needs])];
  return (
    <Group title="Needs">
      {offered.length === 0 && <p className="text-sm text-muted">No stage can come before it.</p>}
      <div className="flex flex-wrap gap-x-4 gap-y-0.5 empty:hidden">
        {offered.map((each) => (
          <Tick
            key={each}
            label={oneLine(each)}
            isOn={needs.includes(each)}
            onChange={(isOn) => change((text) => (isOn ? connect : disconnect)(text, each, name))}
          />
        ))}
      </div>
    </Group>
  );
}

function Loop(props: Props): ReactNode {
  const { name, loopsTo } = props.stage;
  const { at, earlier } = keysOf(props);
  return (
    <Group title="Loop">
      <div className="grid grid-cols-[minmax(0,1fr)_auto] gap-2">
        <ChoiceField
          label="Back to"
          none="No stage"
          value={loopsTo ?? ""}
          options={[...earlier(), name]}
          onChange={(to) => props.change((text) => setLoop(text, name, to))}
        />
        {loopsTo && (
          <div className="w-22">
            <TextField label="Times at most" {...at("loop", "max")} />
          </div>
        )}
      </div>
      {loopsTo && (
        <>
          <TextField label="Go back when" placeholder="This stage failed" isCode {...at("loop", "when")} />
          <TextField label="Tell the agent" placeholder="Why it failed" isCode {...at("loop", "reason")} />
        </>
      )}
    </Group>
  );
}

/** How a contract fans out, and what it hands on. */
function Handing(props: Props): ReactNode {
  const { name, node } = props.stage;
  const { at, set, flagAt } = keysOf(props);
  const artifacts = itemsOf(nodeAt(node, ["artifacts"])).map((each) => textAt(each, []));
  return (
    <>
      <Group title="Fan-out">
        <TextField label="For each item of" placeholder="It runs once" hint="A CEL list." isCode {...at("for_each")} />
        {at("for_each").value && (
          <div className="grid grid-cols-2 gap-2">
            <TextField label="Items at most" placeholder={`${DEFAULT_MAX_ITEMS}`} {...at("max_items")} />
            <TextField label="At once" placeholder={`${DEFAULT_PARALLEL}`} {...at("parallel")} />
          </div>
        )}
      </Group>
      {!flagAt("checks_only").isOn && (
        <Group title="Outputs">
          <Declarations
            noun="output"
            tree={props.sketch.tree}
            path={["stages", name, "outputs"]}
            change={props.change}
          />
          <TextField
            label="Artifacts"
            hint="Files that later stages can read, one pattern a line."
            isCode
            value={artifacts.join("\n")}
            onChange={(lines) => set(["artifacts"], lines.split(/\s*\n\s*/).filter(Boolean))}
          />
        </Group>
      )}
    </>
  );
}
