import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Facts } from "@/components/ui/page";
import { Code, Prose } from "@/components/ui/text";
import type { BodyProps } from "./body";
import { Decision, YesOrNo } from "./decision";
import { READ_ONCE, Shown } from "./shown";

export function MemoryBody({ item: { id, projectId: project }, hasLeft, onShown, onDecided }: BodyProps): ReactNode {
  const client = useTRPCClient();
  const query = useQuery(useTRPC().memory.get.queryOptions({ id, project }, READ_ONCE));
  const answer = useMutation({
    mutationFn: (agrees: boolean) => client.memory[agrees ? "accept" : "refuse"].mutate({ id, project }),
    onSuccess: (_, agrees) => onDecided({ agrees, words: `You ${agrees ? "accepted" : "refused"} this memory.` }),
  });
  return (
    <Shown query={query} onShown={onShown}>
      {({ text, reason, files, wouldReplace, waitsBecause }) => (
        <>
          <Prose text={text} className="panel bg-sunken px-3 py-2" />
          <Facts
            rows={{
              Reason: reason && <Prose text={reason} />,
              Files: files.length > 0 ? <Code text={files.join(", ")} /> : null,
              Replaces:
                wouldReplace.length > 0 ? wouldReplace.map((old) => <Prose key={old.id} text={old.text} />) : null,
              "Why held": waitsBecause && <Prose text={waitsBecause} />,
            }}
          />
          <Decision needs="reviewer" hasLeft={hasLeft} doing={answer}>
            <YesOrNo yes="Accept" no="Refuse" answer={answer} />
          </Decision>
        </>
      )}
    </Shown>
  );
}
