import { useQuery } from "@tanstack/react-query";
import { FileText, Folder } from "lucide-react";
import Link from "next/link";
import { useRouter, useSearchParams } from "next/navigation";
import type { FormEvent, ReactNode } from "react";
import { useTRPCClient } from "@/components/api/client";
import { Item } from "@/components/ui/item";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { Code, Verbatim } from "@/components/ui/text";
import { counted } from "@/server/receipt/figures";
import { hrefOf } from "./places";

/** The same looks that an agent takes with project_map. */
export function MapExplorer({ subject }: { subject: { source?: string; runId?: string } }): ReactNode {
  const [search, router, client] = [useSearchParams(), useRouter(), useTRPCClient()];
  const [path, symbol] = [search.get("path") ?? "", search.get("symbol") || undefined];
  const opened = useQuery({
    queryKey: ["map", subject, path, symbol],
    queryFn: () => client.map.open.mutate({ ...subject, path, symbol }),
    refetchOnWindowFocus: false,
  });
  const at = (place: string, name?: string): string =>
    hrefOf({ tab: "map", source: subject.source, run: subject.runId, path: place, symbol: name });
  const find = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    router.push(at("", String(new FormData(event.currentTarget).get("symbol")).trim()), { scroll: false });
  };
  const row = (child: string, icon: ReactNode, detail: string): ReactNode => (
    <Link
      key={child}
      href={at(child)}
      scroll={false}
      prefetch={false}
      className="block -outline-offset-2 hover:bg-wash/60"
    >
      <Item icon={icon}>
        <Code text={path ? child.slice(path.length + 1) : child} className="mr-2 font-medium" />
        <Code text={detail} className="text-muted" />
      </Item>
    </Link>
  );
  const names = path.split("/").filter(Boolean);
  return (
    <Section title="Files and symbols">
      <div className="mb-2 flex flex-wrap items-center justify-between gap-2">
        <nav aria-label="Path" className="flex min-w-0 flex-wrap gap-x-1 text-sm">
          {["root", ...names].map((name, depth) => (
            <Link
              key={depth}
              href={at(names.slice(0, depth).join("/"))}
              scroll={false}
              prefetch={false}
              className="py-1 text-accent hover:underline"
            >
              <Code text={depth < names.length ? `${name} /` : name} />
            </Link>
          ))}
        </nav>
        <form onSubmit={find} className="max-sm:w-full">
          <input
            key={symbol}
            name="symbol"
            type="search"
            aria-label="Find a symbol"
            placeholder="Find a symbol"
            defaultValue={symbol}
            className="h-10 w-full rounded-md border border-line-strong bg-panel px-2.5 text-[16px] placeholder:text-muted sm:h-8 sm:text-sm"
          />
        </form>
      </div>
      <Loaded key={`${path} ${symbol}`} query={opened} what="this part of the map" rows={2}>
        {({ text, listing }) => (
          <div className="panel divide-y overflow-clip">
            {!listing && <Verbatim text={text} />}
            {listing?.folders.map((folder) =>
              row(folder.path, <Folder className="text-muted" />, counted(folder.files, "file")),
            )}
            {listing?.files.map((file) =>
              row(
                file.path,
                <FileText className="text-muted" />,
                [...file.names, ...(file.more > 0 ? [`${file.more} more`] : [])].join(", "),
              ),
            )}
            {listing && listing.more > 0 && (
              <p className="px-3 py-2 text-sm text-muted">{listing.more} more are not shown.</p>
            )}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
