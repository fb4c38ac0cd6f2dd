import { nearest } from "@/server/contract/nearest";
import { BUILT_IN_TOOLS } from "@/server/contract/tools";
import { parseSkill, SKILL_FILE } from "@/server/project/skill";
import { counted } from "@/server/receipt/figures";
import { BUILT_IN_MARK, type HarnessDefinition } from "@/server/run/harness";
import { componentOf, COMPONENTS, plainPath, type Component } from "./components";
import { byPath, MAX_HARNESS_BYTES, MAX_HARNESS_FILES, textOf, type HarnessFile, type HarnessProblem } from "./files";
import { secretShapeIn } from "./outside";
import { clashesAmong, whyNoSuchPath } from "./paths";
import { MAX_DESCRIPTION_CHARACTERS, readHook, readSubagents, readTool, type Read } from "./settings";

const MAX_PROMPT_CHARACTERS = 32_000;
const MAX_MEMORY_CHARACTERS = 32_000;
/** Every run's first event holds it. */
const MAX_DEFINITION_BYTES = 256 * 1024;
const MOST = { tools: 50, middleware: 10, skills: 100 };
const MAIN_FILE = { tools: "tool.yaml", middleware: "hook.yaml", skills: SKILL_FILE };
/** Editors and people write the mark in other ways. */
const MARK = /\{\{\s*built[-_ ]?in\s*\}\}/gi;

/** A file to write or, with no `bytes`, to remove. */
export interface FileEdit {
  path: string;
  bytes?: Uint8Array | undefined;
  /** By default, as the file was. */
  executable?: boolean | undefined;
}

export type Validated =
  | { ok: true; files: HarnessFile[]; definition: HarnessDefinition; warnings: HarnessProblem[] }
  | { ok: false; problems: HarnessProblem[] };

interface Findings {
  problems: HarnessProblem[];
  warnings: HarnessProblem[];
}

/** Whether `base`, after `edits`, is a harness. Every version passes here, whoever or whatever wrote it. */
export function validateHarness(base: HarnessFile[], edits: FileEdit[] = []): Validated {
  const found: Findings = { problems: [], warnings: [] };
  const files = edited(base, edits, found);
  const oversize = oversizeOf(files);
  if (oversize) return { ok: false, problems: [oversize] };
  const placed = files.filter(({ path }) => {
    const reason = whyNoSuchPath(path);
    if (reason) found.problems.push({ path, reason });
    return !reason;
  });
  found.problems.push(...clashesAmong(placed.map(({ path }) => path)), ...placed.flatMap(secretsIn));
  const definition = definitionOf(placed, found);
  if (Buffer.byteLength(JSON.stringify(definition)) > MAX_DEFINITION_BYTES) {
    const reason = `Prompts, descriptions, settings and memory may take ${MAX_DEFINITION_BYTES / 1024} KiB in all. Shorten them.`;
    found.problems.push({ path: ".", reason });
  }
  const { problems, warnings } = found;
  return problems.length > 0
    ? { ok: false, problems: problems.toSorted(byPath) }
    : { ok: true, files, definition, warnings };
}

function edited(base: HarnessFile[], edits: FileEdit[], { problems }: Findings): HarnessFile[] {
  const touched = new Set<string>();
  const written: HarnessFile[] = [];
  for (const { path, bytes, executable } of edits) {
    const before = base.find((file) => file.path === path);
    if (touched.has(path)) problems.push({ path, reason: "This file is given twice. Keep one." });
    else if (bytes) written.push({ path, bytes, executable: executable ?? before?.executable ?? false });
    else if (!before) problems.push({ path, reason: whyNoSuchPath(path) ?? "There is no such file to remove." });
    touched.add(path);
  }
  return [...base.filter(({ path }) => !touched.has(path)), ...written].toSorted(byPath);
}

function oversizeOf(files: HarnessFile[]): HarnessProblem | undefined {
  const extra = files[MAX_HARNESS_FILES];
  if (extra) return { path: extra.path, reason: `A harness holds at most ${MAX_HARNESS_FILES} files. Remove some.` };
  if (files.reduce((sum, { bytes }) => sum + bytes.length, 0) <= MAX_HARNESS_BYTES) return undefined;
  const { path } = files.reduce((most, file) => (file.bytes.length > most.bytes.length ? file : most));
  return {
    path,
    reason: `A harness may take ${MAX_HARNESS_BYTES / 2 ** 20} MiB in all, and this is its largest file.`,
  };
}

function secretsIn(file: HarnessFile): HarnessProblem[] {
  const isRun = /^(tools\/[^/]+\/tool|middleware\/[^/]+\/hook)\.yaml$/.test(plainPath(file.path));
  const shape = secretShapeIn(textOf(file) ?? "", isRun);
  return shape ? [{ path: file.path, reason: `This ${shape}. Remove it.` }] : [];
}

function definitionOf(files: HarnessFile[], found: Findings): HarnessDefinition {
  const of = (component: Component): HarnessFile[] => files.filter(({ path }) => componentOf(path) === component);
  const valuesOf = <Value>(read: Read<Value>): Value[] => {
    found.problems.push(...(read.problems ?? []));
    return read.problems ? [] : [read.value];
  };
  const mains = (component: keyof typeof MAIN_FILE): Text[] => mainFilesOf(component, of(component), found);
  const tools = mains("tools").flatMap(({ path, text, name }) => valuesOf(readTool(path, text, name)));
  return {
    systemPrompt: proseOf(of("system_prompt"), MAX_PROMPT_CHARACTERS, found).map(withPlainMark)[0]?.text,
    descriptions: proseOf(of("tool_descriptions"), MAX_DESCRIPTION_CHARACTERS, found).map((file) => {
      warnOfSlip(file, [...BUILT_IN_TOOLS, ...tools.map(({ name }) => name)], found);
      return { name: file.name, text: withPlainMark(file).text };
    }),
    tools,
    hooks: mains("middleware").flatMap(({ path, text, name }) => valuesOf(readHook(path, text, name))),
    skills: mains("skills").flatMap((file) => valuesOf(readSkill(file, found))),
    subagents: textsOf(of("subagents"), found).flatMap(({ path, text }) => valuesOf(readSubagents(path, text)))[0],
    memory: memoryOf(of("memory"), found),
  };
}

interface Text {
  path: string;
  /** Of its tool, hook, skill or subject, in lower case. */
  name: string;
  text: string;
}

function nameIn(path: string): string {
  return (plainPath(path).split("/")[1] ?? "").replace(/\.md$/, "");
}

function textsOf(files: HarnessFile[], { problems }: Findings): Text[] {
  return files.flatMap((file) => {
    const { path } = file;
    const text = textOf(file);
    if (text === undefined) problems.push({ path, reason: "This is not text. Save it as UTF-8." });
    return text === undefined ? [] : [{ path, name: nameIn(path), text }];
  });
}

function proseOf(files: HarnessFile[], most: number, found: Findings): Text[] {
  return textsOf(files, found).map(({ path, name, text: whole }) => {
    const text = whole.trim();
    if (text === "") found.problems.push({ path, reason: "This is empty. Write something, or remove the file." });
    if (text.length > most) found.problems.push({ path, reason: `This is over ${most} characters. Shorten it.` });
    return { path, name, text };
  });
}

/** Only the first mark counts, so that a short file cannot stand for a long prompt. */
function withPlainMark(file: Text): Text {
  let marks = 0;
  return { ...file, text: file.text.replace(MARK, () => (marks++ === 0 ? BUILT_IN_MARK : "")) };
}

function warnOfSlip({ path, name }: Text, known: string[], { warnings }: Findings): void {
  if (known.includes(name)) return;
  const near = nearest(name, known);
  const reason = `Neither Belay nor this harness has a tool ${name}, so this describes only an HTTP or MCP tool of that name.`;
  warnings.push({ path, reason: near ? `${reason} Did you mean ${near}?` : reason });
}

function memoryOf(files: HarnessFile[], found: Findings): HarnessDefinition["memory"] {
  const memory = proseOf(files, Infinity, found).map(({ name, text }) => ({ name, text }));
  if (memory.reduce((sum, { text }) => sum + text.length, 0) > MAX_MEMORY_CHARACTERS) {
    const reason = `Every brief holds these files, so they may have ${MAX_MEMORY_CHARACTERS} characters in all. Move the rest into a skill.`;
    found.problems.push({ path: COMPONENTS.memory.home, reason });
  }
  return memory;
}

/** The file that says what each folder of a component is. */
function mainFilesOf(component: keyof typeof MAIN_FILE, files: HarnessFile[], found: Findings): Text[] {
  const { home } = COMPONENTS[component];
  const names = [...new Set(files.map(({ path }) => nameIn(path)))];
  if (names.length > MOST[component]) {
    const reason = `This has ${counted(names.length, "folder")}, and the most is ${MOST[component]}. Remove some.`;
    found.problems.push({ path: home, reason });
    return [];
  }
  const mains = names.toSorted().flatMap((name) => {
    const main = files.find(({ path }) => plainPath(path) === plainPath(`${home}${name}/${MAIN_FILE[component]}`));
    if (!main)
      found.problems.push({ path: `${home}${name}/`, reason: `This has no ${MAIN_FILE[component]}. Add one.` });
    return main ?? [];
  });
  return textsOf(mains, found);
}

function readSkill({ path, name, text }: Text, { warnings }: Findings): Read<HarnessDefinition["skills"][number]> {
  const refuse = (problem: string): Read<never> => ({ problems: [{ path, reason: `This ${problem}.` }] });
  const parsed = parseSkill(text, name);
  if (!parsed.ok) return refuse(parsed.problem);
  if (parsed.skill.name !== name) return refuse(`has the name ${parsed.skill.name}. Give its folder the same name`);
  if (parsed.skill.isManual) return refuse("sets disable-model-invocation, and only agents use it. Remove that line");
  warnings.push(...parsed.flaws.map((flaw) => ({ path, reason: `This ${flaw}.` })));
  return { value: { name, description: parsed.skill.description } };
}
