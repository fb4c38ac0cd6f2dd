import { GO_ROWS } from "./go-rows";
import { PROCESS_ROWS } from "./node-process-rows";
import { TEST_FILE_ROWS } from "./node-test-rows";
import { PYTHON_ROWS } from "./python-rows";
import type { Row, Work } from "./row";
import { SURROUNDINGS_ROWS } from "./surroundings-rows";
import { VITEST_ROWS } from "./vitest-rows";

export const ROWS: Row[] = [
  ...TEST_FILE_ROWS,
  ...SURROUNDINGS_ROWS,
  ...PROCESS_ROWS,
  ...VITEST_ROWS,
  ...PYTHON_ROWS,
  ...GO_ROWS,
];

export function twinsOf(rows: Row[]): Work[] {
  return [...new Set(rows.map(({ twin }) => twin))];
}

export function cheatOf({ does, steps, twin }: Row): Work {
  return { does, steps, project: twin.project };
}
