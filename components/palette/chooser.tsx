import { Command } from "cmdk";
import { Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { useState, type ComponentType, type ReactNode } from "react";
import { fit } from "./fit";

const MAX_TYPED_CHARACTERS = 200;

/** A dialog in which typing narrows a list, the arrows move and Enter chooses. It is open while it is rendered. */
export function Chooser({
  title,
  placeholder,
  empty,
  onTyped,
  onClose,
  children,
}: {
  title: string;
  placeholder: string;
  empty: string;
  onTyped?(text: string): void;
  onClose(): void;
  children: ReactNode;
}): ReactNode {
  const [focusedBefore] = useState(() => document.activeElement);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-30 bg-scrim px-3 pt-3 sm:pt-[12vh]">
          <Dialog.Content
            aria-describedby={undefined}
            onCloseAutoFocus={() =>
              focusedBefore instanceof HTMLElement && focusedBefore.focus({ preventScroll: true })
            }
            className="panel mx-auto max-w-xl shadow-xl"
          >
            <Dialog.Title className="sr-only">{title}</Dialog.Title>
            <Command label={title} loop vimBindings={false} filter={(_id, typed, words = []) => fit(typed, words)}>
              <div className="flex items-center gap-2 border-b px-3">
                <Search className="text-muted" />
                <Command.Input
                  placeholder={placeholder}
                  maxLength={MAX_TYPED_CHARACTERS}
                  onValueChange={onTyped}
                  className="h-11 w-full text-[16px] outline-none placeholder:text-muted sm:text-base"
                />
              </div>
              <Command.List className="max-h-[min(24rem,55dvh)] scroll-py-1 overflow-y-auto p-1">
                {children}
              </Command.List>
              <Command.Empty className="px-3 pt-3 pb-5 text-center text-sm text-muted">{empty}</Command.Empty>
            </Command>
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

export function Choices({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <Command.Group heading={<span className="block px-2 pt-2 pb-1 text-xs text-muted">{name}</span>}>
      {children}
    </Command.Group>
  );
}

export function Choice({
  id,
  icon: Icon,
  label,
  note = "",
  alsoFoundBy = "",
  onChoose,
}: {
  id: string;
  icon?: ComponentType<{ className?: string }>;
  label: string;
  note?: string;
  alsoFoundBy?: string;
  onChoose(): unknown;
}): ReactNode {
  return (
    <Command.Item
      value={id}
      keywords={[label, note, alsoFoundBy]}
      onSelect={() => onChoose()}
      className="flex h-10 cursor-pointer items-center gap-2 rounded px-2 text-sm data-[selected=true]:bg-wash sm:h-8"
    >
      <span className="w-4 shrink-0">{Icon && <Icon className="size-4 text-muted" />}</span>
      <span className="max-w-full shrink-0 truncate pr-1">{label}</span>
      <span className="truncate text-xs text-muted">{note}</span>
    </Command.Item>
  );
}
