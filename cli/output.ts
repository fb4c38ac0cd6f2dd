import { styleText } from "node:util";
import { EXIT } from "./exit";

export interface JsonOption {
  json?: boolean;
}

export type Style = Parameters<typeof styleText>[0];

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** Ends a verb that went well: `value` with --json, else `words`. */
export function printResult(json: boolean | undefined, value: unknown, words: string): number {
  if (json) printJson(value);
  else print(words);
  return EXIT.ok;
}

/** For the person at the terminal. Stdout holds only the result. */
export function tell(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stderr): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** Rows in aligned columns. The last column is not padded. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
