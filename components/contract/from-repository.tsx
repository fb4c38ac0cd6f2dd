import { useState, type ReactNode } from "react";
import { useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { useCancellable } from "./use-cancellable";

export interface RepositoryProps {
  /** What the field starts with. */
  source: string;
  project: string | undefined;
  directory: string | undefined;
  onProposed(contract: string): void;
}

/** What `belay init` would write. Closing the dialog around it ends the request. */
export function FromRepository({ source: initial, project, directory, onProposed }: RepositoryProps): ReactNode {
  const api = useTRPCClient();
  const [source, setSource] = useState(initial);
  const proposing = useCancellable(
    (chosen: string, signal) => api.contracts.propose.mutate({ source: chosen, project, directory }, { signal }),
    ({ contract }) => onProposed(contract),
  );
  return (
    <form
      className="grid grid-cols-1 gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        proposing.start(source);
      }}
    >
      <Field
        label="Repository"
        required
        value={source}
        onChange={({ target }) => setSource(target.value)}
        hint="Belay finds its set-up and checks, and runs them once in the sandbox. It needs no model."
      />
      {proposing.error ? <Notice tone="bad">{explain(proposing.error)}</Notice> : null}
      <Button type="submit" busy={proposing.isPending}>
        Start from the repository
      </Button>
    </form>
  );
}
