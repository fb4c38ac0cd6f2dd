// Pages use this too, so it imports nothing.

export const COMPONENT_NAMES = [
  "system_prompt",
  "tool_descriptions",
  "tools",
  "middleware",
  "skills",
  "subagents",
  "memory",
] as const;
export type Component = (typeof COMPONENT_NAMES)[number];

/** `home` is the component's file, or its folder with a slash at the end. */
export const COMPONENTS: Record<Component, { title: string; home: string }> = {
  system_prompt: { title: "System prompt", home: "system-prompt.md" },
  tool_descriptions: { title: "Tool descriptions", home: "tool-descriptions/" },
  tools: { title: "Tools", home: "tools/" },
  middleware: { title: "Middleware", home: "middleware/" },
  skills: { title: "Skills", home: "skills/" },
  subagents: { title: "Subagent settings", home: "subagents.yaml" },
  memory: { title: "Long-term memory", home: "memory/" },
};

/** A path as it is compared: in any letter case, and with either ending of a YAML file. */
export function plainPath(path: string): string {
  return path
    .normalize("NFC")
    .toLowerCase()
    .replace(/\.yml$/, ".yaml");
}

export function componentOf(path: string): Component | undefined {
  const plain = plainPath(path);
  return COMPONENT_NAMES.find((name) => {
    const { home } = COMPONENTS[name];
    return home.endsWith("/") ? plain.startsWith(home) : plain === home;
  });
}

export function componentsIn(paths: string[]): Component[] {
  const present = new Set(paths.map(componentOf));
  return COMPONENT_NAMES.filter((name) => present.has(name));
}
