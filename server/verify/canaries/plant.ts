import { plantInGo } from "./go";
import { plantInJavaScript } from "./javascript";
import { type Names, randomName, type Texts } from "./names";
import { plantInPython } from "./python";

export interface Planting {
  path: string;
  /** The test file, with the canaries after its own tests. */
  appended: Uint8Array;
  /** A file of the same kind that holds only the canaries, and loads none of the project's code. */
  alone: Uint8Array;
  /** Empty for a plain script. */
  mustPass: string[];
  mustFail: string;
}

const BYTE_ORDER_MARK = /^\xEF\xBB\xBF/;

/**
 * Adds tests whose names and results no agent could know beforehand. Undefined when the file's runner is not
 * recognised, or when the file itself could keep them from running, which would be held against honest work.
 */
export function plantCanaries(path: string, source: Uint8Array): Planting | undefined {
  if (source.includes(0)) return undefined;
  const names = { first: randomName(), failing: randomName(), last: randomName() };
  // Latin-1 maps bytes to characters one to one, so the file's own encoding survives.
  const texts = plant(path, Buffer.from(source).toString("latin1").replace(BYTE_ORDER_MARK, ""), names);
  if (!texts) return undefined;
  return {
    path,
    appended: Buffer.from(texts.appended, "latin1"),
    alone: Buffer.from(texts.alone, "latin1"),
    mustPass: texts.isScript ? [] : [names.first, names.last],
    mustFail: names.failing,
  };
}

function plant(path: string, source: string, names: Names): Texts | undefined {
  if (/(?<!\.d)\.[cm]?[jt]sx?$/.test(path)) return plantInJavaScript(path, source, names);
  if (path.endsWith(".py")) return plantInPython(path, source, names);
  if (path.endsWith("_test.go")) return plantInGo(source, names);
  return undefined;
}
