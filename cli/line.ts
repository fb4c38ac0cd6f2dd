export interface Line {
  tone: "heading" | "plain" | "quiet" | "good" | "bad" | "warn";
  text: string;
}

export type Words = [Line["tone"], string][];
