import type { ReactNode } from "react";
import { StatusText } from "@/components/ui/badge";
import { CHECK, HIDDEN } from "@/components/ui/statuses";
import { Code, Hash, Prose, Verbatim } from "@/components/ui/text";
import { plainOutput } from "@/server/base/plain-output";
import { oneLine } from "@/server/base/visible";
import { formatTests } from "@/server/receipt/figures";
import type { Receipt } from "@/server/receipt/receipt";

/** What a receipt says of one check. Tests that passed are counted, and the others are named. */
export function CheckAccount({ check }: { check: Receipt["checks"][number] }): ReactNode {
  const { name, run, status, hidden, tests, cases = [], findings = [], artifacts = [] } = check;
  return (
    <div className="space-y-1 px-3 py-2 text-sm">
      <p className="flex break-after-avoid flex-wrap items-center gap-x-2">
        <span className="font-medium">{oneLine(name)}</span> {hidden && <StatusText {...HIDDEN} />}{" "}
        <span className="grow text-xs text-muted">{tests && formatTests(tests)}</span> <StatusText {...CHECK[status]} />
      </p>
      <p>
        <Code text={run} className="text-muted" />
      </p>
      {findings.map((finding, index) => (
        <Prose key={index} text={finding} />
      ))}
      {cases
        .filter((test) => test.status !== "passed" || test.flaky)
        .map((test, index) => (
          <div key={index}>
            <p className="first-letter:uppercase">
              {test.flaky ? "flaky" : test.status}: {oneLine(test.name)}
            </p>
            {test.message && <Verbatim text={plainOutput(test.message)} />}
          </div>
        ))}
      {artifacts.map((artifact, index) => (
        <p key={index} className="text-xs text-muted">
          Artifact <Code text={artifact.name} />, sha256 <Hash value={artifact.digest} />
        </p>
      ))}
    </div>
  );
}
