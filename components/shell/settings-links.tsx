import { clsx } from "clsx";
import { BookOpen, Compass, FolderKanban, KeyRound, Scale, Settings, Wrench } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { Menu, MENU_ITEM } from "@/components/ui/menu";
import { Destination, destinationLook } from "./destination";

const PAGES = [
  { href: "/projects", label: "Projects", icon: FolderKanban },
  { href: "/policy", label: "Policy", icon: Scale },
  { href: "/tools", label: "Tools", icon: Wrench },
  { href: "/knowledge", label: "Knowledge", icon: Compass },
  { href: "/memory", label: "Memory", icon: BookOpen },
  { href: "/secrets", label: "Secrets", icon: KeyRound },
];

/** A group in the side bar, and a menu in the narrow bar at the top. */
export function SettingsLinks(): ReactNode {
  const path = usePathname();
  const current = PAGES.some(({ href }) => path.startsWith(href));
  const trigger = (
    <button type="button" className={clsx(destinationLook(current), "max-sm:ml-auto lg:hidden")}>
      <Settings /> <span className="max-sm:sr-only">Settings</span>
    </button>
  );
  return (
    <>
      <Menu trigger={trigger}>
        {PAGES.map(({ href, label, icon: Icon }) => (
          <DropdownMenu.Item key={href} asChild className={MENU_ITEM}>
            <Link href={href}>
              <Icon className="text-muted" /> {label}
            </Link>
          </DropdownMenu.Item>
        ))}
      </Menu>
      <div className="mt-4 grid gap-0.5 max-lg:hidden">
        <p className="px-2.5 pb-1 text-xs text-muted">Settings</p>
        {PAGES.map(({ href, label, icon: Icon }) => (
          <Destination key={href} href={href}>
            <Icon /> {label}
          </Destination>
        ))}
      </div>
    </>
  );
}
