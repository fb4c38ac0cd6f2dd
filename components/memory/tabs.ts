import type { MemoryView } from "@/server/run/memory-view";

interface Tab {
  label: string;
  wanted: { scope: MemoryView["scope"]; status: MemoryView["status"][] };
  empty: { title: string; help: string };
}

export type TabName = "active" | "waiting" | "past" | "notes";

export const TABS: Record<TabName, Tab> = {
  active: {
    label: "Active",
    wanted: { scope: "project", status: ["active"] },
    empty: {
      title: "Nothing is remembered yet",
      help: "A verified run leaves its lessons here. You can also add what every run should know.",
    },
  },
  waiting: {
    label: "Waiting",
    wanted: { scope: "project", status: ["waiting"] },
    empty: {
      title: "Nothing waits for you",
      help: "What a run wants to keep waits here when the run was not verified, or read untrusted content.",
    },
  },
  past: {
    label: "Set aside",
    wanted: { scope: "project", status: ["merged", "superseded", "retired", "refused"] },
    empty: {
      title: "Nothing has been set aside",
      help: "What is merged, superseded, retired or refused is kept here. No agent is given it.",
    },
  },
  notes: {
    label: "Run notes",
    wanted: { scope: "run", status: ["active"] },
    empty: {
      title: "No notes yet",
      help: "What a run noted for itself is listed here once it has finished. You can keep any of it for the project.",
    },
  },
};

export const KINDS: Record<MemoryView["kind"], string> = {
  fact: "Fact",
  decision: "Decision",
  lesson: "Lesson",
  progress: "Progress",
};
