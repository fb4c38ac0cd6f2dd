import type { Format, Table } from "@/server/base/tables";
import type { Tree } from "@/server/base/text-tree";
import type { Reach } from "../trace";

export interface Context {
  path: string;
  base: Tree;
  result: Tree;
  reach: Reach;
  /** Whether a program of this name takes part in the checks. */
  isTool(name: string): boolean;
  /** Whether the base installs a package of this name from outside the repository. */
  isForeign(name: string): boolean;
  /** Whether the work changed or added this manifest, and so has it guarded in its turn. */
  isVetted(path: string): boolean;
}

/** One kind of manifest. */
export interface Manifest {
  format: Format;
  /** The name of the manifest by which its lockfile is found. */
  family: string;
  /** Where it lists dependencies. A list is a table by name, or an array of requirements. */
  lists(manifest: Table): string[][];
  /** Whether a dependency that the work added comes from a registry or from the workspace. */
  mayAdd(name: string, spec: unknown, context: Context): boolean;
  /** Gives the work the base's value of everything else that decides how checks run. */
  guard(work: Table, base: Table, context: Context): void | Promise<void>;
}
