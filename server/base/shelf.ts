/** The read-only folder, outside the workspace, in which the agent finds what its context has no room for. */
export const SHELF = "/belay";

/** The most that it keeps of one output: of a longer one, the two ends. */
export const MAX_KEPT_BYTES: number = 2 * 1024 * 1024;

export function outputFile(blob: string): string {
  return `outputs/${blob.slice(0, 12)}.txt`;
}

export function turnFile(turn: number | "N"): string {
  return `turns/${turn}.md`;
}

export function skillFolder(name: string, version: number): string {
  return `skills/${name}@${version}`;
}

export function harnessFile(path: string): string {
  return `harness/${path}`;
}

/** An artifact of an earlier stage of the run's workflow. */
export function stageFile(path: string): string {
  return `stages/${path}`;
}

export function onShelf(file: string): string {
  return `${SHELF}/${file}`;
}
