/** A formatted test module ends at the first brace in the margin. */
const TEST_MODULES = /^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub )?mod \w+ *(?:;|\{[^]*?(?:^\}|$(?![^])))/gm;

/** The work's Rust source with the base's test modules, or undefined when it left them alone. */
export function withBaseTests(before: string, after: string): string | undefined {
  const modules = before.match(TEST_MODULES) ?? [];
  const present: string[] = after.match(TEST_MODULES) ?? [];
  if (modules.every((module) => present.includes(module))) return undefined;
  return `${after.replace(TEST_MODULES, "").trimEnd()}\n\n${modules.join("\n\n")}\n`;
}
