import { clsx } from "clsx";
import { Menu as MenuIcon } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { DropdownMenu } from "radix-ui";
import { Fragment, type ReactNode } from "react";
import { shownCount, totalOf, useInboxCounts } from "@/components/inbox/counts";
import { Menu, MENU_ITEM } from "@/components/ui/menu";
import { urgentCount } from "@/server/run/inbox";
import { Destination, destinationLook, isAt } from "./destination";
import { usePages } from "./use-pages";

/** The narrow bar at the top has room for the first pages only. Its menu has them all. */
const IN_THE_BAR = 2;

export function Navigation(): ReactNode {
  return (
    <nav
      aria-label="Main"
      className="flex gap-0.5 max-lg:grow lg:-m-1 lg:min-h-0 lg:flex-col lg:overflow-y-auto lg:p-1"
    >
      {usePages().map(([group, pages], groupIndex) => (
        <Fragment key={group}>
          {groupIndex > 0 && <p className="px-2.5 pt-3 pb-0.5 text-xs text-muted max-lg:hidden">{group}</p>}
          {pages.map(({ href, label, icon: Icon }, index) => (
            <Destination
              key={href}
              href={href}
              className={clsx((groupIndex > 0 || index >= IN_THE_BAR) && "max-lg:hidden")}
            >
              <Icon className="max-sm:hidden" /> {label}
              {href === "/inbox" && <InboxCount />}
            </Destination>
          ))}
        </Fragment>
      ))}
      <AllPages />
    </nav>
  );
}

/** What holds up a run is counted in colour. With none of that, the rest is counted in grey. */
function InboxCount(): ReactNode {
  const counts = useInboxCounts().data;
  if (!counts || totalOf(counts) === 0) return null;
  const urgent = urgentCount(counts);
  return (
    <span
      className={clsx(
        "ml-auto min-w-5 rounded-full px-1.5 text-center text-xs leading-5 tabular-nums",
        urgent > 0 ? "bg-accent-solid text-white" : "bg-line text-ink",
      )}
    >
      {shownCount(urgent || totalOf(counts))}
      <span className="sr-only">{urgent > 0 ? " pending" : " to look at"}</span>
    </span>
  );
}

function AllPages(): ReactNode {
  const path = usePathname();
  const trigger = (
    <button type="button" className={clsx(destinationLook(false), "lg:hidden")}>
      <MenuIcon /> More
    </button>
  );
  return (
    <Menu trigger={trigger} wide>
      {usePages().map(([group, pages]) => (
        <DropdownMenu.Group key={group} className="grid grid-cols-2 not-first:mt-1 not-first:border-t">
          <DropdownMenu.Label className="col-span-2 px-2 pt-2 pb-0.5 text-xs text-muted">{group}</DropdownMenu.Label>
          {pages.map(({ href, label, icon: Icon }) => (
            <DropdownMenu.Item key={href} asChild className={clsx(MENU_ITEM, isAt(path, href) && "font-semibold")}>
              <Link href={href} prefetch={false} aria-current={isAt(path, href) ? "page" : undefined}>
                <Icon className="text-muted" /> {label}
              </Link>
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Group>
      ))}
    </Menu>
  );
}
