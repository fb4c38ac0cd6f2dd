import type { Clause, Contract } from "./contract";
import { actionOf } from "./tool-reach";
import type { Behaviour, Risk, ToolDeclaration } from "./tools";

const BY_DEFAULT: Record<Risk, string> = {
  read: "Its calls run, unless a rule holds them.",
  reversible: "Its calls run and are traced as effects, unless a rule holds them.",
  external: "Each call waits for a person, unless a rule says otherwise.",
  irreversible: "Refused, unless a rule names it; then someone other than the author must approve each call.",
};

export function toolClauses({ builtIn, named, declared }: Contract["tools"]): Clause[] {
  const offered = builtIn && [...new Set([...builtIn, "finish"])].join(", ");
  return [
    ...(offered ? [clause(`built-in ${offered}`, "The agent gets no other built-in tool.")] : []),
    ...named.map((name) => clause(name, "Taken from the project's registry, as it is when the run starts.")),
    ...declared.flatMap(declarationClauses),
  ];
}

function clause(text: string, how: string): Clause {
  return { section: "tools", text, hold: "enforced", how };
}

function declarationClauses(declaration: ToolDeclaration): Clause[] {
  const { name, behaviour } = declaration;
  if (declaration.kind === "http") {
    const { risk } = declaration;
    return [
      clause(`${name} (${risk}): ${actionOf(declaration)}`, BY_DEFAULT[risk]),
      ...behaviourClauses(name, behaviour),
    ];
  }
  const only = declaration.only.length > 0 ? `, only ${declaration.only.join(", ")}` : "";
  return [
    clause(
      `${name} (MCP${only}): ${actionOf(declaration)}`,
      "Each of its tools is external until a person classes it.",
    ),
    ...behaviourClauses(name, behaviour),
    ...Object.entries(declaration.each).flatMap(([tool, own]) => behaviourClauses(`${name}__${tool}`, own)),
  ];
}

function behaviourClauses(name: string, { preconditions, success, confirm }: Behaviour): Clause[] {
  const required = preconditions.map(({ require }) =>
    clause(`${name} requires ${require}`, "A call is refused when this does not hold, or cannot be checked."),
  );
  const evidence = confirm && (confirm.until ?? (confirm.url ? "a read-back" : "its callback"));
  return [
    ...required,
    ...(success ? [clause(`${name} succeeds if ${success}`, "No other reply counts as success.")] : []),
    ...(evidence ? [clause(`${name} is confirmed by ${evidence}`, "Until then, the run cannot be verified.")] : []),
  ];
}
