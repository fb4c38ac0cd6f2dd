import { plainText } from "@/server/base/decode";
import { oneLine } from "@/server/base/visible";
import { splitFrontMatter } from "./text";

export const SKILL_FILE = "SKILL.md";
export const MAX_SKILLS = 100;
export const MAX_SKILL_BYTES: number = 2 * 1024 * 1024;
const MAX_SKILL_FILES = 200;
/** For skills and documents alike. */
export const NAME: RegExp = /^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$/;
export const NAME_RULE = "up to 64 lower-case letters and digits, with single hyphens between them";
const MAX_DESCRIPTION_CHARACTERS = 1024;

const MAX_PATH_BYTES = 255;
const MANUAL = "disable-model-invocation";

/** A file that is bundled with a skill of the project. */
export interface SkillFile {
  /** From the skill's folder. */
  path: string;
  base64: string;
  executable: boolean;
}

export interface Skill {
  name: string;
  description: string;
  body: string;
  /** What it says that it needs, such as a program or the network. */
  compatibility?: string;
  /** Its author keeps it for people to invoke. */
  isManual: boolean;
}

/** A `flaw` breaks the format and was worked around. Flaws and problems end a sentence that starts with the file. */
export type ParsedSkill = { ok: true; skill: Skill; flaws: string[] } | { ok: false; problem: string };

/** Reads a SKILL.md. With a `folder`, that name stands in for one that is missing or invalid. */
export function parseSkill(text: string, folder?: string): ParsedSkill {
  const { fields, body, fault } = splitFrontMatter(plainText(text));
  const refuse = (problem: string): ParsedSkill => ({ ok: false, problem });
  if (fields === undefined) return refuse('does not start with a name and a description between two "---" lines');
  if (fields === null) return refuse(`has front matter that is not valid YAML: ${fault}`);
  const keyFor = (wanted: string): string =>
    Object.hasOwn(fields, wanted)
      ? wanted
      : (Object.keys(fields).find((key) => key.toLowerCase() === wanted) ?? wanted);
  const field = (wanted: string): string => {
    const value = fields[keyFor(wanted)];
    return /^(string|number)$/.test(typeof value) ? String(value).trim() : "";
  };
  // A folder outranks a name that other tools would not find.
  const isOutranked = keyFor("name") !== "name" && folder !== undefined && field("name") !== folder;
  const [written, description] = [isOutranked ? "" : field("name"), field("description")];
  if (description === "") return refuse("has no description");

  const flaws: string[] = [];
  const name = NAME.test(written) ? written : nameFrom(folder ?? "");
  const badName = written === "" ? "has no name" : `has the name "${oneLine(written, 80)}", which must be ${NAME_RULE}`;
  if (name === "") return refuse(badName);
  if (name !== written) flaws.push(`${badName}, so it is called ${name}`);
  else if (folder !== undefined && name !== folder) flaws.push(`has the name ${name}, which is not its folder's`);
  if (description.length > MAX_DESCRIPTION_CHARACTERS) {
    flaws.push(`has a description of over ${MAX_DESCRIPTION_CHARACTERS} characters, which is cut`);
  }
  const isManual = fields[MANUAL] === true;
  if (!isManual && /^(true|yes|on)$/i.test(`${field(MANUAL) || fields[keyFor(MANUAL)] === true}`)) {
    flaws.push(`is offered to agents, because only "${MANUAL}: true", written just so, keeps it from them`);
  }
  const skill = {
    name,
    description: oneLine(description, MAX_DESCRIPTION_CHARACTERS),
    body: body.trim(),
    ...(field("compatibility") && { compatibility: oneLine(field("compatibility"), 500) }),
    isManual,
  };
  return { ok: true, skill, flaws };
}

function sizeOf({ base64 }: SkillFile): number {
  return Math.floor((base64.replace(/=?=$/, "").length * 3) / 4);
}

/** Why these files cannot be laid out in one folder beside that SKILL.md. */
export function problemOfBundle(text: string, files: SkillFile[]): string | undefined {
  const bytesIn = (each: string): number => new TextEncoder().encode(each).length;
  if (files.length > MAX_SKILL_FILES) return `A skill bundles at most ${MAX_SKILL_FILES} files. Remove some.`;
  if (files.reduce((sum, file) => sum + sizeOf(file), bytesIn(text)) > MAX_SKILL_BYTES) {
    return `A skill and its files may take ${MAX_SKILL_BYTES / 2 ** 20} MiB in all. Remove the largest.`;
  }
  // Some file systems take no notice of letter case.
  const paths = [SKILL_FILE, ...files.map(({ path }) => path)].map((path) => path.toLowerCase());
  for (const { path } of files) {
    const [named, lower] = [JSON.stringify(oneLine(path, 80)), path.toLowerCase()];
    if (/(^|\/)\.{0,2}(\/|$)|[\\\p{Cc}]/u.test(path) || bytesIn(path) > MAX_PATH_BYTES) {
      return `${named} must be a plain path inside the skill's folder, such as scripts/run.sh, of up to ${MAX_PATH_BYTES} bytes.`;
    }
    const clashes = paths.filter((other) => `${other}/`.startsWith(`${lower}/`) || lower.startsWith(`${other}/`));
    if (clashes.length > 1) return `${named} clashes with another file of the skill. Rename one.`;
  }
  return undefined;
}

/** The nearest valid name, or "" when the text has no letter or digit to make one from. */
export function nameFrom(text: string): string {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return plain
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 64)
    .replace(/^-|-$/g, "");
}
