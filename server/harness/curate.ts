import { wordingOf } from "@/server/run/memory";
import { bulletLine, bulletsOf, type Bullet, type Playbook } from "./playbook";

export const MAX_BULLETS = 60;
const MAX_CHARACTERS = 12_000;
/** A bullet goes once this many more runs have found it harmful than helpful. */
const HARM_MARGIN = 2;
const LEAST_OVERLAP = 0.8;
/** Words that can turn a sentence round, however alike the rest is. */
const DECISIVE = /^(no|not|never|dont|cannot|cant|without|avoid|only|always|before|after|instead)$|[\d/_.=-]/;

/** All that a reflector can do. `id` is the new bullet's for `add`. */
export type Edit = { id: string; dismissedBy?: string | undefined } & (
  { op: "add" | "revise"; text: string } | { op: "helpful" | "harmful" }
);

export interface Curated {
  playbook: Playbook;
  /** What became of each edit, in their order. */
  fates: Fate[];
  pruned: (Bullet & { because: "harmful" | "full" })[];
}

/** `merged`: it says what another bullet does. `gone`: its bullet is no longer there. */
export type Fate = "applied" | "merged" | "gone" | "dismissed";

/** Merges edits into a playbook, one by one. No model takes part, and a line that no edit names stays as it is. */
export function curate(before: Playbook, edits: Edit[]): Curated {
  const lines = before.lines.map((line) => (typeof line === "string" ? line : { ...line }));
  const playbook = { ...before, lines };
  const pruned: Curated["pruned"] = [];
  const dismissed = edits.flatMap((edit) => (edit.dismissedBy && "text" in edit ? [edit.text] : []));
  const fates = edits.map((edit): Fate => {
    if (edit.dismissedBy || ("text" in edit && dismissed.some((text) => saysTheSame(text, edit.text))))
      return "dismissed";
    const fate = apply(playbook, edit);
    pruned.push(...prune(playbook));
    return fate;
  });
  return { playbook, fates, pruned };
}

function apply(playbook: Playbook, edit: Edit): Fate {
  const bullets = bulletsOf(playbook);
  const own = bullets.find(({ id }) => id === edit.id);
  const twin = "text" in edit && bullets.find((other) => other !== own && saysTheSame(other.text, edit.text));
  if (edit.op === "add") {
    if (own || twin) return "merged";
    const last = playbook.lines.findLastIndex((line) => typeof line !== "string");
    const bullet = { id: edit.id, helpful: 0, harmful: 0, text: edit.text };
    playbook.lines.splice(last === -1 ? playbook.lines.length : last + 1, 0, bullet);
    return "applied";
  }
  if (!own) return "gone";
  if (twin) {
    drop(playbook, own);
    return "merged";
  }
  if (edit.op !== "revise") own[edit.op] += 1;
  // Its counts were earned by other words.
  else if (own.text !== edit.text) Object.assign(own, { text: edit.text, helpful: 0, harmful: 0 });
  return "applied";
}

function prune(playbook: Playbook): Curated["pruned"] {
  const pruned: Curated["pruned"] = [];
  // The sort is stable, so of equals the oldest goes first.
  const bullets = bulletsOf(playbook).toSorted((a, b) => scoreOf(a) - scoreOf(b));
  let characters = bullets.reduce((sum, bullet) => sum + bulletLine(bullet).length, 0);
  for (const bullet of bullets) {
    const isFull = bullets.length - pruned.length > MAX_BULLETS || characters > MAX_CHARACTERS;
    const isHarmful = scoreOf(bullet) <= -HARM_MARGIN;
    if (!isFull && !isHarmful) break;
    drop(playbook, bullet);
    characters -= bulletLine(bullet).length;
    pruned.push({ ...bullet, because: isHarmful ? "harmful" : "full" });
  }
  return pruned;
}

function scoreOf({ helpful, harmful }: Bullet): number {
  return helpful - harmful;
}

function drop({ lines }: Playbook, bullet: Bullet): void {
  lines.splice(lines.indexOf(bullet), 1);
}

/** One is the other with a few harmless words added. Another word in a word's place may well be the point. */
function saysTheSame(one: string, other: string): boolean {
  const [short = [], long = []] = [one, other]
    .map((text) => wordingOf(text).split(" "))
    .toSorted((a, b) => a.length - b.length);
  if (short.length < LEAST_OVERLAP * long.length) return false;
  let found = 0;
  for (const word of long) {
    if (word === short[found]) found += 1;
    else if (DECISIVE.test(word)) return false;
  }
  return found === short.length;
}
