import type { ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { Section } from "@/components/ui/page";
import { Command, Output } from "@/components/ui/text";
import { describeJob, type Job } from "@/server/run/jobs";

/** The jobs that still run. One that has ended is in the trace. */
export function JobsSection({ jobs }: { jobs: Job[] }): ReactNode {
  const running = jobs.filter(({ end }) => !end);
  if (running.length === 0) return null;
  return (
    <Section title="Background jobs" count={running.length}>
      {running.map((job) => (
        <Disclosure key={job.id} summary={<span>{describeJob(job)}</span>}>
          <Command text={job.command} />
          {job.output && <Output text={job.output} />}
        </Disclosure>
      ))}
    </Section>
  );
}
