import { useEffect, type ComponentProps, type ReactNode } from "react";
import { statusOf } from "@/components/api/failure";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";

/** An open item is read once. What a person decides on must not change while they look at it. */
export const READ_ONCE = { staleTime: "static", gcTime: 0 } as const;

export function Left(): ReactNode {
  return <Notice tone="neutral">This has left the list.</Notice>;
}

/** Loads the body of an open item, and says when it is on the page. */
export function Shown<Data>({
  query,
  onShown,
  children,
}: Pick<ComponentProps<typeof Loaded<Data>>, "query" | "children"> & { onShown(): void }): ReactNode {
  const isShown = query.data !== undefined;
  useEffect(() => {
    if (isShown) onShown();
  }, [isShown, onShown]);
  if (!isShown && statusOf(query.error) === 404) return <Left />;
  return (
    <Loaded query={query} what="the item" rows={2}>
      {children}
    </Loaded>
  );
}
