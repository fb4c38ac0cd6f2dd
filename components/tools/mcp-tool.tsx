import { useMutation, useQueryClient } from "@tanstack/react-query";
import { FileDiff, Sparkle } from "lucide-react";
import { useState, type ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { VersionDiff } from "@/components/diff/version-diff";
import { BY_DEFAULT, RISK } from "@/components/policy/looks";
import { Badge, StatusText, type Status } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { Facts } from "@/components/ui/page";
import { SavedBy } from "@/components/ui/saved-by";
import { Code, Hash, Json, Prose } from "@/components/ui/text";
import { RISKS } from "@/server/contract/risks";
import type { Risk } from "@/server/contract/tools";
import type { McpTool } from "./shapes";

const REVIEW: Record<NonNullable<McpTool["review"]>, Status> = {
  new: { label: "New", tone: "accent", icon: Sparkle },
  changed: { label: "Changed", tone: "warn", icon: FileDiff },
};

export function McpToolRow({ tool, startsOpen }: { tool: McpTool; startsOpen?: boolean }): ReactNode {
  const [trpc, cache] = [useTRPC(), useQueryClient()];
  const classing = useMutation(
    trpc.mcp.class.mutationOptions({ onSettled: () => cache.invalidateQueries(trpc.mcp.pathFilter()) }),
  );
  const { id, name, risk, review, accepted, seen, digest } = tool;
  const summary = (
    <>
      <Code text={name} className="min-w-0 grow font-medium" /> {review && <Badge {...REVIEW[review]} />}{" "}
      <StatusText {...RISK[risk]} />
    </>
  );
  return (
    <Disclosure summary={summary} startsOpen={startsOpen}>
      <Definition tool={tool} />
      {review === "changed" && (
        <VersionDiff before={JSON.stringify(accepted, null, 2)} after={JSON.stringify(seen, null, 2)} />
      )}
      <Disclosure summary="The whole definition" className="text-muted">
        <Json value={seen} />
      </Disclosure>
      <ForRole needs="lead">
        <div className="grid grid-cols-1 gap-2 p-3">
          {classing.error && <Notice tone="bad">{explain(classing.error)}</Notice>}
          {/* A choice that was made for one definition does not carry over to the next. */}
          <ClassForm
            key={digest}
            tool={tool}
            busy={classing.isPending}
            onChoose={(chosen) => classing.mutate({ id, digest, risk: chosen })}
          />
        </div>
      </ForRole>
    </Disclosure>
  );
}

function Definition({ tool: { seen, hints, address, digest, classed } }: { tool: McpTool }): ReactNode {
  const names = Object.keys(seen.inputSchema.properties ?? {});
  const claims = Object.entries(hints).map(([hint, value]) => `${hint}: ${JSON.stringify(value)}`);
  return (
    <div className="px-3 py-2">
      <Facts
        rows={{
          Server: <Code text={address} />,
          "It says": (
            <Prose
              text={seen.description || seen.title || "Nothing about itself."}
              className="border-l-2 border-line-strong pl-2"
            />
          ),
          Arguments: names.length > 0 ? <Code text={names.join(", ")} /> : null,
          "Its hints":
            claims.length > 0 ? (
              <>
                <Code text={claims.join(", ")} /> <span className="text-xs text-muted">(they decide nothing)</span>
              </>
            ) : null,
          Classed: classed && (
            <>
              {classed.risk} <span className="text-xs text-muted">by</span>{" "}
              <SavedBy name={classed.by.name} at={classed.at} />
            </>
          ),
          Digest: <Hash value={digest} />,
        }}
      />
    </div>
  );
}

function ClassForm({ tool, busy, onChoose }: { tool: McpTool; busy: boolean; onChoose(risk: Risk): void }): ReactNode {
  const settled = tool.review ? undefined : tool.risk;
  const [chosen, setChosen] = useState(settled);
  return (
    <form
      className="flex flex-wrap items-end justify-end gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        if (chosen) onChoose(chosen);
      }}
    >
      <fieldset className="grid grow basis-full grid-cols-2 gap-2 sm:grid-cols-4">
        <legend className="sr-only">Class of {tool.name}</legend>
        {RISKS.map((risk) => (
          <label
            key={risk}
            className="grid cursor-pointer grid-cols-[auto_1fr] items-center gap-x-2 rounded-md border px-2.5 py-1.5 text-sm has-checked:border-accent has-checked:bg-accent-soft"
          >
            <input
              type="radio"
              name="risk"
              className="accent-accent-solid"
              checked={risk === chosen}
              onChange={() => setChosen(risk)}
            />
            {risk} <span className="col-start-2 text-xs text-muted">{BY_DEFAULT[risk]}</span>
          </label>
        ))}
      </fieldset>
      <Button type="submit" variant="primary" busy={busy} disabled={chosen === settled}>
        {tool.review === "changed" ? "Accept and set class" : "Set class"}
      </Button>
    </form>
  );
}
