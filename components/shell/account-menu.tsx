import { useQuery } from "@tanstack/react-query";
import { Check, ChevronsUpDown, LogOut, Monitor, Moon, Sun } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Menu, MENU_ITEM, MenuItem } from "@/components/ui/menu";
import { applyTheme, themeOf } from "./theme";

const THEMES = [
  { value: "system", label: "System", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
];

export function AccountMenu({ onSignOut }: { onSignOut(): void }): ReactNode {
  const name = useQuery(useTRPC().me.queryOptions()).data?.actor.name ?? "";
  const trigger = (
    <button
      type="button"
      aria-label={`Account ${name}`}
      className="flex h-10 shrink-0 items-center gap-2 rounded-md px-2 text-sm hover:bg-wash lg:mt-auto"
    >
      <span className="grid size-6 shrink-0 place-items-center rounded-full border border-line-strong bg-panel text-xs font-semibold uppercase">
        {Array.from(name)[0]}
      </span>
      <span className="truncate font-medium max-lg:hidden">{name}</span>
      <ChevronsUpDown className="ml-auto size-3.5 text-muted max-lg:hidden" />
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <DropdownMenu.Label className="truncate px-2 py-1.5 text-xs text-muted">Signed in as {name}</DropdownMenu.Label>
      <ThemeChoice />
      <DropdownMenu.Separator className="my-1 border-t" />
      <MenuItem onSelect={onSignOut}>
        <LogOut className="text-muted" /> Sign out
      </MenuItem>
    </Menu>
  );
}

function ThemeChoice(): ReactNode {
  const [theme, setTheme] = useState(() => themeOf(document.documentElement.dataset.theme));
  const choose = (value: string): void => {
    setTheme(themeOf(value));
    applyTheme(themeOf(value));
  };
  return (
    <DropdownMenu.RadioGroup aria-label="Theme" value={theme} onValueChange={choose}>
      {THEMES.map(({ value, label, icon: Icon }) => (
        <DropdownMenu.RadioItem key={value} value={value} className={MENU_ITEM}>
          <Icon className="text-muted" /> {label}
          <DropdownMenu.ItemIndicator className="ml-auto">
            <Check className="text-accent" />
          </DropdownMenu.ItemIndicator>
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}
