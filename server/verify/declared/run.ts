import type { DeclaredCheck } from "@/server/contract/declared";
import type { DeclaredContext, Finding } from "./context";

/** Throws `CannotRun` when something that the check stands on does not work. */
export async function runDeclared(check: DeclaredCheck, _context: DeclaredContext): Promise<Finding> {
  return { status: "no_evidence", reason: `Belay cannot run "${check.name}" yet.` };
}
