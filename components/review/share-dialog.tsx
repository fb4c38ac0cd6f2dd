import { useInfiniteQuery, useMutation, useQueryClient } from "@tanstack/react-query";
import { Ban, Check, Copy, Link2, TimerOff } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { StatusText, type Status } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { CONTROL } from "@/components/ui/field";
import { MoreButton } from "@/components/ui/more-button";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { TimeAgo } from "@/components/ui/time";
import type { LinkView } from "@/server/api/routers/receipt-links";
import { oneLine } from "@/server/base/visible";

const DAY_S = 86_400;
const LIFETIMES = { "In 1 hour": 3600, "In 1 day": DAY_S, "In 7 days": 7 * DAY_S, "In 30 days": 30 * DAY_S, Never: 0 };

const STATES: Record<LinkView["state"], Status> = {
  live: { label: "Live", tone: "good", icon: Link2 },
  expired: { label: "Expired", tone: "neutral", icon: TimerOff },
  revoked: { label: "Revoked", tone: "neutral", icon: Ban },
};

export function ShareDialog({ runId }: { runId: string }): ReactNode {
  return (
    <Dialog
      wide
      trigger={
        <Button icon={<Link2 />}>
          <span className="max-md:sr-only">Share…</span>
        </Button>
      }
      title="Share this receipt"
      lead="Anyone with a link reads this receipt without signing in. They see no diff, no trace and no other run."
    >
      <Links runId={runId} />
    </Dialog>
  );
}

function Links({ runId }: { runId: string }): ReactNode {
  const { receipts } = useTRPC();
  const queries = useQueryClient();
  const [seconds, setSeconds] = useState(7 * DAY_S);
  const links = useInfiniteQuery(
    receipts.links.infiniteQueryOptions({ runId }, { getNextPageParam: ({ nextCursor }) => nextCursor }),
  );
  const onSettled = (): Promise<void> => queries.invalidateQueries(receipts.links.pathFilter());
  const share = useMutation(receipts.share.mutationOptions({ onSettled, gcTime: 0 }));
  const revoke = useMutation(receipts.revokeLink.mutationOptions({ onSettled }));
  const items = links.data?.pages.flatMap((page) => page.items) ?? [];
  const made = items.some(({ id, state }) => id === share.data?.id && state !== "live") ? undefined : share.data;
  const error = share.error ?? revoke.error;
  return (
    <div className="grid grid-cols-1 gap-4">
      <div className="flex items-end gap-2">
        <label className="grid gap-1.5 text-sm font-medium">
          Expires
          <select
            className={`${CONTROL} h-10 font-normal sm:h-8`}
            value={seconds}
            onChange={({ target }) => setSeconds(Number(target.value))}
          >
            {Object.entries(LIFETIMES).map(([label, value]) => (
              <option key={label} value={value}>
                {label}
              </option>
            ))}
          </select>
        </label>
        <Button
          variant="primary"
          busy={share.isPending}
          onClick={() => share.mutate({ runId, expiresInSeconds: seconds || undefined })}
        >
          Make a link
        </Button>
      </div>
      {error && <Notice tone="bad">{explain(error)}</Notice>}
      {made && <NewLink key={made.id} url={location.origin + made.path} />}
      <Loaded query={links} what="the links" rows={1}>
        {() =>
          items.length === 0 ? (
            <p className="text-sm text-muted">This receipt has never been shared.</p>
          ) : (
            <ul aria-label="Links" className="panel divide-y">
              {items.map(({ id, state, createdBy, createdAt, expiresAt }) => (
                <li key={id} className="flex min-h-12 items-center gap-3 px-3 py-1.5 text-sm">
                  <StatusText {...STATES[state]} />
                  <span className="grow text-muted">
                    By {oneLine(createdBy)}, <TimeAgo at={createdAt} />.{" "}
                    {state === "live" && <>Expires {expiresAt ? <TimeAgo at={expiresAt} ahead /> : "never"}.</>}
                  </span>
                  {state === "live" && (
                    <Button
                      variant="danger"
                      busy={revoke.isPending && revoke.variables.id === id}
                      onClick={() => revoke.mutate({ runId, id })}
                    >
                      Revoke
                    </Button>
                  )}
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={links}>Show older links</MoreButton>
      <DialogActions close="Close">{null}</DialogActions>
    </div>
  );
}

const selectAll = (input: HTMLInputElement | null): void => input?.select();

function NewLink({ url }: { url: string }): ReactNode {
  const copy = useMutation({ mutationFn: () => navigator.clipboard.writeText(url) });
  return (
    <div className="grid gap-1.5">
      <div className="flex gap-2">
        <input readOnly ref={selectAll} aria-label="The new link" value={url} className={`${CONTROL} h-10 sm:h-8`} />
        <Button icon={copy.isSuccess ? <Check /> : <Copy />} onClick={() => copy.mutate()}>
          {copy.isSuccess ? "Copied" : "Copy"}
        </Button>
      </div>
      <output className="text-xs text-muted">
        {copy.isError && "The browser allows no copying here, so select the link and copy it. "}
        Belay keeps only its hash, and cannot show it again.
      </output>
    </div>
  );
}
