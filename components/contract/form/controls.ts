import { childOf, dataOf, type Data, type Editable, type Path } from "@/server/contract/edit";
import type { Span } from "@/server/contract/findings";
import { contractOutline, fieldOf, missingFields, type Outline } from "@/server/contract/outline";
import type { MapNode, TreeNode } from "@/server/contract/yaml-tree";

// The form has no state but the text, and knows no field but through the schema.

/** Shown even when the contract lacks them. Every other field is added from a menu. */
const ALWAYS_SHOWN = new Set(
  "name objective workspace workspace.source scope constraints acceptance approval_required budget agent".split(" "),
);

export interface Addition {
  label: string;
  path: Path;
  value: Data;
}

export type Control = {
  path: Path;
  description: string;
  /** Where its value is written. Absent when the contract lacks it. */
  span: Span | undefined;
  additions: Addition[];
} & (
  | { kind: "text"; value: string; choices: string[] | undefined }
  | { kind: "group"; controls: Control[]; /** What a key of the author's choice starts with. */ newEntry?: Data }
  | { kind: "kept"; why: string }
);

export function controlsOf({ tree, shared }: Editable & { ok: true }): Control & { kind: "group" } {
  const root = mapControl(tree.kind === "map" ? tree : undefined, contractOutline(), []);
  const controls = root.controls.map((control) =>
    shared.includes(String(control.path[0])) ? kept(control, "It uses YAML anchors.") : control,
  );
  return { ...root, controls };
}

function controlOf(written: TreeNode | undefined, outline: Outline | undefined, path: Path): Control {
  const common = { path, description: outline?.description ?? "", span: written?.span, additions: [] };
  if (!outline) return kept(common, "The form does not know this key.");
  const isBlank = !written || dataOf(written) === "";
  if (outline.item) return listControl(written, outline, outline.item, path);
  if ((outline.fields || outline.entry) && (written?.kind === "map" || (isBlank && !outline.isScalar))) {
    return { ...mapControl(written?.kind === "map" ? written : undefined, outline, path), span: written?.span };
  }
  if (!outline.isScalar || (written && written.kind !== "text"))
    return kept(common, "The form has no field of this shape.");
  const value = written && !isBlank ? written.text : "";
  // A field that may be a map instead becomes one while there is no text to lose.
  const canBeMap = typeof path.at(-1) === "string" && (isBlank || outline.choices !== undefined);
  return {
    ...common,
    kind: "text",
    value,
    choices: outline.choices,
    additions: canBeMap ? fieldsToAdd(outline, [], path) : [],
  };
}

function listControl(written: TreeNode | undefined, { description }: Outline, item: Outline, path: Path): Control {
  // An only item that has been emptied stays, so that the field does not vanish under the cursor.
  const isAbsent = !written || (written.kind === "text" && written.plain && dataOf(written) === "");
  const items = written?.kind === "list" ? written.items : isAbsent ? [] : [written];
  const next = [...path, items.length];
  const starts = item.kinds ?? (item.required?.length ? item.required.slice(0, 1) : Object.keys(item.fields ?? {}));
  const additions = [
    ...(item.isScalar ? [{ label: item.fields ? "text" : "an item", path: next, value: blankOf(item) }] : []),
    ...starts.map((key) => ({
      label: key === "name" ? "a definition" : key,
      path: next,
      value: blankFields(item, [key, ...(item.required ?? [])]),
    })),
  ];
  const controls = items.map((each, index) => controlOf(each, item, [...path, index]));
  return { kind: "group", path, description, span: written?.span, controls, additions };
}

function mapControl(map: MapNode | undefined, outline: Outline, path: Path): Control & { kind: "group" } {
  const known = Object.keys(outline.fields ?? {});
  const written = (map?.entries ?? []).map(({ key }) =>
    fieldOf(outline, key.text) ? key.text.trim().toLowerCase() : key.text,
  );
  // In the schema's order, so that a field stays in its place when it is first written.
  const shown = known.filter((key) => written.includes(key) || ALWAYS_SHOWN.has([...path, key].join(".")));
  const controls = [...new Set([...shown, ...written])].map((key) =>
    controlOf(childOf(map, key), fieldOf(outline, key) ?? outline.entry, [...path, key]),
  );
  const newEntry = outline.entry && blankOf(outline.entry);
  const { description } = outline;
  return {
    kind: "group",
    path,
    description,
    span: map?.span,
    controls,
    additions: fieldsToAdd(outline, shown, path),
    newEntry,
  };
}

function fieldsToAdd(outline: Outline, shown: string[], path: Path): Addition[] {
  return missingFields(outline, shown).map(([label, field]) => ({
    label,
    path: [...path, label],
    value: blankOf(field),
  }));
}

function blankOf(outline: Outline): Data {
  if (outline.item) return outline.item.isScalar ? [blankOf(outline.item)] : [];
  return outline.isScalar
    ? (outline.choices?.[0] ?? "")
    : outline.required?.length
      ? blankFields(outline, outline.required)
      : "";
}

function blankFields({ fields = {} }: Outline, keys: string[]): Data {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([key, field]) => (keys.includes(key) ? [[key, blankOf(field)]] : [])),
  );
}

function kept({ path, description, span }: Pick<Control, "path" | "description" | "span">, why: string): Control {
  return { kind: "kept", path, description, span, additions: [], why };
}

/** Such as "acceptance 1 run". */
export function labelOf(path: Path): string {
  return path.map((step) => (typeof step === "number" ? step + 1 : step)).join(" ") || "the contract";
}
