// The playbook is one file of a harness's memory. Its bullets are lines, and every other line is left as it is.

export const PLAYBOOK_NAME = "playbook";
export const PLAYBOOK_PATH = `memory/${PLAYBOOK_NAME}.md`;

export interface Bullet {
  id: string;
  helpful: number;
  harmful: number;
  text: string;
}

export interface Playbook {
  lines: (Bullet | string)[];
  /** The run whose reflection is the last one in it. */
  through: string | undefined;
}

const BULLET = /^[-*+]\s+\[([\w-]{1,40})\]\s+\(helpful:? *(\d{1,9}), *harmful:? *(\d{1,9})\)\s+(\S.*)$/i;
const THROUGH = /^<!--\s*through\s+(\w+)\s*-->$/i;
const HEADING = ["# Playbook", ""];

/** Of two bullets with one id, the later is an ordinary line. */
export function parsePlaybook(text: string | undefined): Playbook {
  const playbook: Playbook = { lines: [], through: undefined };
  const ids = new Set<string>();
  for (const line of text?.trimEnd().split("\n") ?? HEADING) {
    const [, id, helpful, harmful, words = ""] = BULLET.exec(line.trim()) ?? [];
    const through = THROUGH.exec(line.trim())?.[1];
    if (through) playbook.through = through;
    else if (id === undefined || ids.has(id)) playbook.lines.push(line);
    else playbook.lines.push({ id, helpful: Number(helpful), harmful: Number(harmful), text: words });
    if (id !== undefined) ids.add(id);
  }
  return playbook;
}

export function playbookText({ lines, through }: Playbook): string {
  const written = lines.map((line) => (typeof line === "string" ? line : bulletLine(line)));
  return `${[...written, ...(through ? [`<!-- through ${through} -->`] : [])].join("\n")}\n`;
}

export function bulletLine({ id, helpful, harmful, text }: Bullet): string {
  return `- [${id}] (helpful ${helpful}, harmful ${harmful}) ${text}`;
}

export function bulletsOf({ lines }: Playbook): Bullet[] {
  return lines.filter((line) => typeof line !== "string");
}
