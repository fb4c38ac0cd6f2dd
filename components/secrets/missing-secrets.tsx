import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import type { RegisteredTool } from "@/components/tools/shapes";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Code } from "@/components/ui/text";
import { behavioursOf } from "@/server/contract/tool-names";
import { SecretDialog } from "./secret-dialog";

/** A secret that `tools` name and that the project lacks. */
function MissingSecret({ name, tools }: { name: string; tools: RegisteredTool[] }): ReactNode {
  // The key that checks a callback is never sent.
  const senders = tools.filter(
    ({ declaration }) => !behavioursOf(declaration).some(({ confirm }) => confirm?.callback === name),
  );
  const hosts = [...new Set(senders.flatMap((tool) => tool.hosts.slice(0, 1)))];
  const set = (
    <ForRole needs="lead">
      <SecretDialog
        trigger={<Button aria-label={`Set ${name}`}>Set it</Button>}
        title={`Set ${name}`}
        name={name}
        hosts={hosts}
      />
    </ForRole>
  );
  return (
    <Notice tone="warn" action={set}>
      The secret <Code text={name} /> is not set, and <Code text={tools.map((tool) => tool.name).join(", ")} />{" "}
      {tools.length === 1 ? "needs" : "need"} it.
    </Notice>
  );
}

export function MissingSecrets({ tools, stored }: { tools: RegisteredTool[]; stored: { name: string }[] }): ReactNode {
  const missing = [...new Set(tools.flatMap(({ secrets }) => secrets))].filter(
    (name) => !stored.some((each) => each.name === name),
  );
  return (
    <div className="grid gap-2 empty:hidden">
      {missing.map((name) => (
        <MissingSecret key={name} name={name} tools={tools.filter(({ secrets }) => secrets.includes(name))} />
      ))}
    </div>
  );
}
