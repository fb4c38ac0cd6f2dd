import type { Check, Contract } from "./contract";
import { describeDeclared, type DeclaredCheck } from "./declared";
import { STAGES } from "./stages";

export type Rung = { kind: "command"; check: Check } | { kind: "declared"; check: DeclaredCheck };

/** Every check in the order it runs. Within a stage, commands come first, since a build may make what the rest read. */
export function ladderOf({ acceptance }: Contract): Rung[] {
  const rungs: Rung[] = [
    ...acceptance.checks.map((check): Rung => ({ kind: "command", check })),
    ...acceptance.declared.map((check): Rung => ({ kind: "declared", check })),
  ];
  return STAGES.flatMap((stage) => rungs.filter(({ check }) => check.stage === stage));
}

export function describeRung(rung: Rung): string {
  return rung.kind === "command" ? rung.check.run : describeDeclared(rung.check);
}

export function isHidden(check: Check): boolean {
  return Object.keys(check.hidden).length > 0;
}
