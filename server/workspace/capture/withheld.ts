import { realpath } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import type { Base } from "@/server/run/values";
import { hiddenRefusal } from "../hidden-source";
import { ancestorsOf, fromRaw, isWithin, toRaw, type RawPath } from "../paths";
import { noteOn } from "./capture";

/** Every absolute name of the path: a link on the way to it on disk may be a folder in the commit. */
export async function spellingsOf(path: string): Promise<string[]> {
  const spellings = [path];
  for (let head = path, tail = ""; dirname(head) !== head; tail = join(basename(head), tail), head = dirname(head)) {
    spellings.push(join(await realpath(head).catch(() => head), tail));
  }
  return [...new Set(spellings)];
}

/** Those of the absolute paths that lie in the folder, relative to it, and none inside another. */
export function withheldWithin(folder: string, paths: string[]): RawPath[] {
  const whole = paths.find((path) => isWithin(folder, path));
  if (whole) throw hiddenRefusal(whole, "holds the whole workspace. Move the hidden files to a folder of their own.");
  const inside = new Set(paths.filter((path) => isWithin(path, folder)).map((path) => toRaw(relative(folder, path))));
  return [...inside].filter((path) => !ancestorsOf(path).some((parent) => inside.has(parent))).toSorted();
}

export function markWithheld<Captured extends Pick<Base, "notes" | "withheld">>(
  base: Captured,
  withheld: RawPath[],
): Captured {
  if (withheld.length === 0) return base;
  const notes = [...base.notes, ...noteOn(withheld, "Left out of the workspace, to keep the hidden checks unseen")];
  return { ...base, withheld: withheld.map(fromRaw), notes };
}
