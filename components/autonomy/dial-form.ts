import type { inferRouterInputs } from "@trpc/server";
import type { AppRouter } from "@/server/api/router";
import type { DialLevel, Tolerable } from "@/server/run/dial";

type Setting = inferRouterInputs<AppRouter>["autonomy"]["set"];

/** What the fields of the dial's form say. The server judges it. */
export function settingIn(form: FormData): Setting {
  const text = (name: string): string => String(form.get(name) ?? "").trim();
  const lines = (name: string): string[] =>
    text(name)
      .split("\n")
      .flatMap((line) => line.trim() || []);
  const level = text("level") as DialLevel;
  const always = { kind: text("kind"), level, basedOn: Number(text("basedOn")), reason: text("reason") || undefined };
  if (level === "review") return always;
  const tools = form.getAll("tool").map((name) => ({
    name: String(name),
    definition: text(`definition ${name}`),
    perRun: Number(text(`perRun ${name}`)),
    perDay: Number(text(`perDay ${name}`)),
  }));
  return {
    ...always,
    share: Number(text("share")),
    audit: Number(text("audit")),
    maxFiles: Number(text("maxFiles")),
    maxLines: Number(text("maxLines")),
    contracts: form.has("anyContract") ? "any" : lines("contracts"),
    paths: lines("paths"),
    exclude: lines("exclude"),
    tolerate: form.getAll("tolerate") as Tolerable[],
    tools: level === "act" ? tools : undefined,
  };
}
