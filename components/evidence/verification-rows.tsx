import { CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { FirstFew } from "@/components/ui/first-few";
import { Item } from "@/components/ui/item";
import { Code } from "@/components/ui/text";
import { visible } from "@/server/base/visible";
import { HOW_HELD } from "@/server/receipt/risks";
import type { Violation } from "@/server/run/evidence";
import type { Verification } from "@/server/run/state";
import { CheckRow, SetupRow } from "./check-row";

const BREACHES: Record<Violation["clause"], string> = {
  scope: "changed outside the scope.",
  protect: "changed although it is protected.",
  symlink: "is a symlink that leads out of the workspace.",
};

/** What code found in one verification: broken clauses, edited judge files, set-up and each check. */
export function VerificationRows({
  runId,
  verification: { violations, unapproved, judgeEdits, setup, checks },
  setupCommand,
}: {
  runId: string;
  verification: Omit<Verification, "attempt" | "tree" | "rulings">;
  setupCommand?: string;
}): ReactNode {
  return (
    <>
      <FirstFew items={violations} noun="violation">
        {({ path, clause }) => (
          <Item key={`${clause} ${path}`} icon={<CircleX className="text-bad" />}>
            <Code text={path} /> {BREACHES[clause]}
          </Item>
        )}
      </FirstFew>
      <FirstFew items={unapproved} noun="unapproved path">
        {(path) => (
          <Item key={path} icon={<TriangleAlert className="text-warn" />}>
            <Code text={path} /> changed without the approval that it needs.
          </Item>
        )}
      </FirstFew>
      <FirstFew items={judgeEdits} noun="edited file">
        {({ path, what, held }) => (
          <Item key={path} icon={<TriangleAlert className="text-warn" />}>
            <Code text={path} /> was changed, and is {visible(what)}.{" "}
            <span className="text-muted">{HOW_HELD[held]}</span>
          </Item>
        )}
      </FirstFew>
      {setup && <SetupRow command={setupCommand} outcome={setup} />}
      {checks.map((check) => (
        <CheckRow key={check.name} runId={runId} check={check} />
      ))}
    </>
  );
}
