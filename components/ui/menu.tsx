import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";

export const MENU_ITEM =
  "flex h-10 cursor-pointer items-center gap-2 rounded px-2 text-sm outline-none data-highlighted:bg-wash sm:h-8";

export function Menu({
  trigger,
  wide = false,
  children,
}: {
  trigger: ReactNode;
  wide?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={6}
          collisionPadding={8}
          className={`z-30 max-h-(--radix-dropdown-menu-content-available-height) overflow-y-auto rounded-lg border bg-panel p-1 shadow-lg ${wide ? "w-72" : "w-48"}`}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MenuItem({ onSelect, children }: { onSelect(): void; children: ReactNode }): ReactNode {
  return (
    <DropdownMenu.Item onSelect={onSelect} className={MENU_ITEM}>
      {children}
    </DropdownMenu.Item>
  );
}
