import { useMutation } from "@tanstack/react-query";
import { Building2, Check, ChevronsUpDown, Link2, LogOut, Monitor, Moon, Sun } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useState, type ReactNode } from "react";
import { useCaller } from "@/components/access/use-can";
import { useFollowsOtherTabs, useOrganisations, useSwitch } from "@/components/access/use-organisations";
import { explain } from "@/components/api/failure";
import { useMethods } from "@/components/sign-in/provider";
import { goToProvider } from "@/components/sign-in/requests";
import { Menu, MENU_ITEM, MenuItem } from "@/components/ui/menu";
import { applyTheme, themeOf } from "./theme";

const THEMES = [
  { value: "system", label: "System", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
];

export function AccountMenu({ onSignOut }: { onSignOut(): void }): ReactNode {
  const caller = useCaller();
  const name = caller?.actor.name ?? "";
  const organisations = useOrganisations().data?.items ?? [];
  const hasSeveral = organisations.length > 1;
  useFollowsOtherTabs();
  const trigger = (
    <button
      type="button"
      aria-label={`Account ${name}`}
      className="flex h-10 shrink-0 items-center gap-2 rounded-md px-2 text-sm hover:bg-wash lg:mt-auto"
    >
      <span className="grid size-6 shrink-0 place-items-center rounded-full border border-line-strong bg-panel text-xs font-semibold uppercase">
        {Array.from(name)[0]}
      </span>
      <span className="grid text-left max-lg:hidden">
        <span className="truncate font-medium">{name}</span>
        {hasSeveral && (
          <span className="truncate text-xs text-muted">{organisations.find(({ current }) => current)?.name}</span>
        )}
      </span>
      <ChevronsUpDown className="ml-auto size-3.5 text-muted max-lg:hidden" />
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <DropdownMenu.Label className="px-2 py-1.5 text-xs text-muted">
        Signed in as {name}
        {caller && ` (${caller.role})`}
      </DropdownMenu.Label>
      {hasSeveral && <OrganisationChoice organisations={organisations} />}
      <ThemeChoice />
      <DropdownMenu.Separator className="my-1 border-t" />
      <ConnectProvider />
      <MenuItem onSelect={onSignOut}>
        <LogOut className="text-muted" /> Sign out
      </MenuItem>
    </Menu>
  );
}

/** The menu stays open until the page is left, so that a refusal can be read. */
const stayOpen = (event: Event): void => event.preventDefault();

function Refusal({ error }: { error: unknown }): ReactNode {
  return error ? (
    <p role="alert" className="px-2 py-1 text-xs text-bad">
      {explain(error)}
    </p>
  ) : null;
}

function OrganisationChoice({
  organisations,
}: {
  organisations: { id: string; name: string; current: boolean }[];
}): ReactNode {
  const switching = useSwitch();
  return (
    <>
      <DropdownMenu.RadioGroup
        aria-label="Organisation"
        className="max-h-64 overflow-y-auto"
        value={organisations.find(({ current }) => current)?.id}
        onValueChange={(id) => switching.mutate(id)}
      >
        {organisations.map(({ id, name }) => (
          <DropdownMenu.RadioItem key={id} value={id} className={MENU_ITEM} onSelect={stayOpen}>
            <Building2 className="text-muted" /> <span className="truncate">{name}</span>
            <DropdownMenu.ItemIndicator className="ml-auto">
              <Check className="text-accent" />
            </DropdownMenu.ItemIndicator>
          </DropdownMenu.RadioItem>
        ))}
      </DropdownMenu.RadioGroup>
      <Refusal error={switching.error} />
      <DropdownMenu.Separator className="my-1 border-t" />
    </>
  );
}

function ConnectProvider(): ReactNode {
  const methods = useMethods();
  const leaving = useMutation({ mutationFn: () => goToProvider(location.pathname, true) });
  const connect = (event: Event): void => {
    stayOpen(event);
    leaving.mutate();
  };
  if (!methods?.oidc || methods.isLinked) return null;
  return (
    <>
      <DropdownMenu.Item className={MENU_ITEM} onSelect={connect}>
        <Link2 className="text-muted" /> <span className="truncate">Connect {methods.oidc}</span>
      </DropdownMenu.Item>
      <Refusal error={leaving.error} />
    </>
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
