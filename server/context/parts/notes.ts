import { section, type Part } from "../part";

export const NOTES: Part = {
  name: "notes",
  title: "The run's notes",
  cut: "middle",
  isDurable: true,
  text: ({ memories }) =>
    section(
      "Your notes",
      memories.map(({ kind, text, reason }) => `${kind}: ${text}${reason ? ` (${reason})` : ""}`),
    ),
};
