import { useMutation, useQuery } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { ForgeLink } from "@/components/parameters/given-section";
import { Facts } from "@/components/ui/page";
import { Prose } from "@/components/ui/text";
import type { BodyProps } from "./body";
import { Decision, YesOrNo } from "./decision";
import { READ_ONCE, Shown } from "./shown";

export function FiringBody({ item: { id, projectId: project }, hasLeft, onShown, onDecided }: BodyProps): ReactNode {
  const client = useTRPCClient();
  const query = useQuery(useTRPC().firings.get.queryOptions({ id, project }, READ_ONCE));
  const answer = useMutation({
    mutationFn: (agrees: boolean) => client.firings[agrees ? "retry" : "dismiss"].mutate({ id, project }),
    onSuccess: (_, agrees) => onDecided({ agrees, words: agrees ? "It is queued again." : "You dismissed it." }),
  });
  return (
    <Shown query={query} onShown={onShown}>
      {({ cause, sender, url, detail }) => (
        <>
          <Prose text={detail ?? ""} className="panel bg-sunken px-3 py-2" />
          <Facts
            rows={{
              "Fired on": <Prose text={cause} />,
              By: sender && <Prose text={sender} />,
              Link: url && <ForgeLink url={url} />,
            }}
          />
          <Decision needs="author" hasLeft={hasLeft} doing={answer}>
            <YesOrNo yes="Retry" no="Dismiss" icon={<RotateCw />} answer={answer} />
          </Decision>
        </>
      )}
    </Shown>
  );
}
