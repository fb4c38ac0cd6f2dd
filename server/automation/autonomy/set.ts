import { BelayError } from "@/server/base/errors";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import { readDial } from "@/server/journal/dials";
import { DEFAULT_TERMS, MAX_DIALS, type DialLevel, type DialTerms } from "@/server/run/dial";
import type { Actor } from "@/server/run/records";
import { keepVersion, turnDown } from "./change";
import { grantTool, nameableTools, pinContract, type Shelf } from "./grants";

/** What is left out stays as it is. */
export interface Setting extends Partial<Omit<DialTerms, "contracts" | "tools">> {
  level?: DialLevel | undefined;
  contracts?: "any" | string[] | undefined;
  tools?: Parameters<typeof grantTool>[0][] | undefined;
  /** The version that the lead saw, 0 for none. */
  basedOn?: number | undefined;
  reason?: string | undefined;
}

interface Place {
  organisationId: string;
  projectId: string;
  kind: string;
}

/** Makes a new version of a dial, whose share is counted from nothing. */
export async function setDial(shelf: Shelf, place: Place, setting: Setting, by: Actor): Promise<void> {
  const { projectId, kind } = place;
  const { database } = shelf.journal;
  const { basedOn, reason, level: askedLevel, ...asked } = setting;
  const before = await readDial(database.prisma, place);
  const seen = before?.version ?? 0;
  if (basedOn !== undefined && basedOn !== seen) throw overtaken(kind);
  const level = askedLevel ?? before?.level ?? "review";
  const terms = await termsAfter(shelf, before?.terms ?? DEFAULT_TERMS, asked);
  requireBounded(level, terms);
  const data = { level, terms: JSON.stringify(terms), version: seen + 1, setBy: by.name, eligible: 0, accepted: 0 };
  if (before?.level === level && JSON.stringify(before.terms) === data.terms) return;

  await audited(database, { target: kind, level, share: terms.share, version: data.version }, async (tx) => {
    if (!before && (await tx.dial.count({ where: { projectId } })) >= MAX_DIALS) {
      throw new BelayError("bad_input", `A project has dials for ${MAX_DIALS} kinds of work at most. Use one of them.`);
    }
    // A lowering that came meanwhile must not be undone unseen.
    const { count } = await (before
      ? tx.dial.updateMany({ where: { projectId, kind, version: seen }, data })
      : tx.dial.createMany({ data: { ...place, ...data }, skipDuplicates: true }));
    if (count === 0) throw overtaken(kind);
    await keepVersion(tx, place, { cause: "set", reason });
  });
}

/** Any reviewer may do this. False when people already review everything. */
export function lowerByHand(database: Database, place: Place, by: Actor, reason: string | undefined): Promise<boolean> {
  return audited(database, { target: place.kind }, (tx) =>
    turnDown(tx, place, { cause: "lowered", by: by.name, reason }),
  );
}

async function termsAfter(
  shelf: Shelf,
  before: DialTerms,
  { contracts, tools, ...plain }: Omit<Setting, "level" | "basedOn" | "reason">,
): Promise<DialTerms> {
  const terms = { ...before, ...Object.fromEntries(Object.entries(plain).filter(([, value]) => value !== undefined)) };
  if (contracts === "any") terms.contracts = contracts;
  else if (contracts) {
    const standing = before.contracts === "any" ? [] : before.contracts;
    terms.contracts = await Promise.all([...new Set(contracts)].map((name) => pinContract(shelf, name, standing)));
  }
  if (tools) {
    const nameable = await nameableTools(shelf.journal.database, shelf.projectId);
    terms.tools = tools.map((tool) => grantTool(tool, nameable, before.tools));
  }
  return terms;
}

/** Nothing is granted by default: the lead says whose work, and where. */
function requireBounded(level: DialLevel, { contracts, paths, tools }: DialTerms): void {
  const missing = [
    contracts.length === 0 &&
      'contracts: name the saved contracts or workflows that may claim this kind, or say "any".',
    paths.length === 0 && 'paths: name the paths that such a run may change, such as docs/**, or "**" for all.',
    level === "act" &&
      tools.length === 0 &&
      'tools: name the tools that may run unasked, or choose the level "accept".',
  ].filter(Boolean);
  if (level !== "review" && missing.length > 0) throw new BelayError("bad_input", missing.join(" "));
}

function overtaken(kind: string): BelayError {
  return new BelayError(
    "conflict",
    `The dial for ${kind} has changed since you saw it, so nothing changed. Look at its history first.`,
  );
}
