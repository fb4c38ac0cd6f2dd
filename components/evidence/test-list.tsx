import { CircleMinus } from "lucide-react";
import type { ReactNode } from "react";
import type { Status } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { FirstFew } from "@/components/ui/first-few";
import { CHECK } from "@/components/ui/statuses";
import { Output } from "@/components/ui/text";
import { TONE_TEXT } from "@/components/ui/tone";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import type { TestCase, TestCounts } from "@/server/run/evidence";

const SKIPPED: Status = { label: "Skipped", tone: "neutral", icon: CircleMinus };

/** Failed and flaky tests are in plain sight. The others are folded. */
export function TestList({ cases, counts }: { cases: TestCase[]; counts: TestCounts | undefined }): ReactNode {
  const failed = cases.filter(({ status }) => status === "failed");
  const others = cases.filter(({ status }) => status !== "failed");
  const steady = others.filter(({ flaky }) => !flaky);
  const total = counts ? counts.passed + counts.failed + counts.skipped : 0;
  return (
    <>
      <FirstFew items={[...failed, ...others.filter(({ flaky }) => flaky)]} noun="failure">
        {(test, index) => <Test key={index} {...test} />}
      </FirstFew>
      <Folded noun="skipped test" cases={steady.filter(({ status }) => status === "skipped")} />
      <Folded noun="passing test" cases={steady.filter(({ status }) => status === "passed")} />
      {cases.length > 0 && cases.length < total && (
        <p className="px-3 py-2 text-sm text-muted">
          {cases.length} of {total} tests are listed. The artifact tests.json has them all.
        </p>
      )}
    </>
  );
}

function Folded({ noun, cases }: { noun: string; cases: TestCase[] }): ReactNode {
  if (cases.length === 0) return null;
  return (
    <Disclosure summary={<span className="text-muted">{counted(cases.length, noun)}</span>}>
      <div className="py-1">
        {cases.map((test, index) => (
          <Test key={index} {...test} dense />
        ))}
      </div>
    </Disclosure>
  );
}

function Test({ name, status, message, wholeFile, flaky, dense }: TestCase & { dense?: boolean }): ReactNode {
  const look = status === "skipped" ? SKIPPED : CHECK[flaky && status === "passed" ? "flaky" : status];
  const note = wholeFile ? "the whole file" : look === CHECK.flaky && "passed only on a retry";
  return (
    <div>
      <p className={`flex gap-2 px-3 text-sm ${dense ? "py-1" : "py-2 font-medium"}`}>
        <look.icon className={`mt-0.75 size-3.5 ${TONE_TEXT[look.tone]}`} />
        <span className="min-w-0">
          <span className="sr-only">{look.label}: </span>
          {oneLine(name)} {note && <span className="text-xs font-normal text-muted">{note}</span>}
        </span>
      </p>
      {message && (
        <div className="-mt-2">
          <Output text={message} />
        </div>
      )}
    </div>
  );
}
