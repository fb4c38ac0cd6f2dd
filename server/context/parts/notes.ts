import { currentNotes } from "@/server/run/memory";
import { section, type Part } from "../part";

export const NOTES: Part = {
  name: "notes",
  title: "The run's notes",
  cut: "middle",
  isDurable: true,
  rest: "Use recall for the rest.",
  text: ({ memories, briefing }) =>
    section(
      "Your notes",
      currentNotes(memories)
        .filter(({ id }) => !briefing.staleNotes.includes(id))
        // Decisions come first, where a cut spares them however many notes follow.
        .toSorted((a, b) => Number(b.kind === "decision") - Number(a.kind === "decision"))
        .map(({ kind, text, reason }) => `${kind}: ${text}${reason ? ` (${reason})` : ""}`),
    ),
};
