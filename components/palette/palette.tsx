import { useQuery } from "@tanstack/react-query";
import { FileDiff, ListChecks, LogOut, Monitor, Moon, Pause, Play, ReceiptText, Sun, UserRound } from "lucide-react";
import { useParams, useRouter } from "next/navigation";
import { useEffect, useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { KINDS } from "@/components/inbox/kinds";
import { applyTheme } from "@/components/shell/theme";
import { usePages } from "@/components/shell/use-pages";
import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import type { RunListItem } from "@/server/api/views";
import { oneLine } from "@/server/base/visible";
import { Choice, Choices, Chooser } from "./chooser";
import { fit } from "./fit";

/** How many of the newest runs, and of the first items of the inbox, are searched. */
const SEARCHED = 100;
/** How many of each are shown before anything is typed. */
const FIRST_FEW = 3;
const FOUND_RECEIPTS = 8;
const SEARCH_AFTER_MS = 200;
const RUN_ID = /^run_[0-9a-z]{14}$/;

const THEMES = [
  { theme: "light", label: "Use the light theme", icon: Sun },
  { theme: "dark", label: "Use the dark theme", icon: Moon },
  { theme: "system", label: "Follow the system's theme", icon: Monitor },
] as const;

/** It leads to decisions and takes none, since it does not show what they rest on. */
export function Palette({ onSignOut, onClose }: { onSignOut(): void; onClose(): void }): ReactNode {
  const trpc = useTRPC();
  const router = useRouter();
  const { runId } = useParams<{ runId?: string }>();
  const [typed, setTyped] = useState("");
  const most = typed === "" ? FIRST_FEW : SEARCHED;
  const waiting = useQuery(trpc.inbox.list.queryOptions({ limit: SEARCHED })).data?.items.slice(0, most) ?? [];
  const runs = useQuery(trpc.runs.list.queryOptions({ limit: SEARCHED })).data?.items.slice(0, most) ?? [];
  const found = useReceiptsWith(typed).filter(
    ({ id }) => !runs.some((run) => run.id === id && fit(typed, [run.name, run.objective]) > 0),
  );

  const doing = (act: () => void) => (): void => {
    onClose();
    act();
  };
  const goTo = (href: string): (() => void) => doing(() => router.push(href));
  const link = (href: string, label: string, icon: typeof Sun): ReactNode => (
    <Choice key={href} id={`${href} ${label}`} icon={icon} label={label} onChoose={goTo(href)} />
  );
  const runChoice = (
    { id, name, objective, verdict, status }: RunListItem,
    page: string,
    foundBy: string,
  ): ReactNode => {
    const { icon, label } = verdict ? VERDICT[verdict] : RUN_STATUS[status];
    const words = { label: oneLine(name), note: `${label} · ${oneLine(objective)}`, alsoFoundBy: foundBy };
    return <Choice key={id} id={page} icon={icon} {...words} onChoose={goTo(page)} />;
  };
  return (
    <Chooser
      title="Command palette"
      placeholder="A page, a run or an action"
      empty="Nothing fits."
      onTyped={(text) => setTyped(text.trim())}
      onClose={onClose}
    >
      {runId && (
        <Choices name="This run">
          {link(`/runs/${runId}`, "Show its trace", ListChecks)}
          {link(`/runs/${runId}?tab=changes`, "Show its changes", FileDiff)}
          {link(`/runs/${runId}/receipt`, "Show its receipt", ReceiptText)}
        </Choices>
      )}
      <Choices name="Pages">
        {usePages().flatMap(([, pages]) => pages.map(({ href, label, icon }) => link(href, label, icon)))}
      </Choices>
      <Choices name="Actions">
        {link("/inbox?tab=mine", "Show what is assigned to me", UserRound)}
        {link("/inbox?kind=receipt", "Review the next receipt", ReceiptText)}
        {link("/runs?status=running", "Show the runs at work", Play)}
        {link("/runs?status=paused", "Show the paused runs", Pause)}
        {THEMES.map(({ theme, ...look }) => (
          <Choice key={theme} id={theme} {...look} onChoose={doing(() => applyTheme(theme))} />
        ))}
        <Choice id="sign-out" icon={LogOut} label="Sign out" onChoose={doing(onSignOut)} />
      </Choices>
      {waiting.length > 0 && (
        <Choices name="Waiting">
          {waiting.map(({ id, kind, title, runName, gist }) => (
            <Choice
              key={id}
              id={`waiting ${id}`}
              icon={KINDS[kind].icon}
              label={title}
              note={oneLine(`${runName ?? ""} · ${gist}`)}
              alsoFoundBy={id}
              onChoose={goTo(`/inbox?item=${id}`)}
            />
          ))}
        </Choices>
      )}
      {(runs.length > 0 || RUN_ID.test(typed)) && (
        <Choices name="Runs">
          {runs.map((run) => runChoice(run, `/runs/${run.id}`, run.id))}
          {RUN_ID.test(typed) && !runs.some(({ id }) => id === typed) && link(`/runs/${typed}`, typed, ListChecks)}
        </Choices>
      )}
      {found.length > 0 && (
        <Choices name="Receipts">{found.map((run) => runChoice(run, `/runs/${run.id}/receipt`, typed))}</Choices>
      )}
    </Chooser>
  );
}

/** The server's search, which reaches every finished run. It is asked once the typing pauses. */
function useReceiptsWith(typed: string): RunListItem[] {
  const [text, setText] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setText(typed), SEARCH_AFTER_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const search = useQuery(
    useTRPC().receipts.search.queryOptions({ text, limit: FOUND_RECEIPTS }, { enabled: text !== "" }),
  );
  return (text === typed && search.data?.items) || [];
}
