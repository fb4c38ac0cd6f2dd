/** One task of another format, as a case's folder or as the reasons why it cannot be one. */
export type Imported = { name: string } & (
  | {
      status: "imported";
      /** By their paths in the case's folder. */
      files: Map<string, { bytes: Uint8Array | string; executable?: boolean | undefined }>;
      /** How the case differs from the task. */
      notes: string[];
    }
  | { status: "needs_container" | "not_imported"; reasons: string[] }
);

/** The folder must stay out of the diff, and is made again for each verification. */
export const MAKE_VENV = ["python3 -m venv .venv", "echo '*' > .venv/.gitignore"];

export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Gives a command the text as its input, whatever lines it holds. */
export function hereDocument(text: string): string {
  let mark = "END";
  while (text.includes(mark)) mark += "_";
  return `<<'${mark}'\n${text}${text.endsWith("\n") ? "" : "\n"}${mark}`;
}
