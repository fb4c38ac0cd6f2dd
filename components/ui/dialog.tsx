import { Dialog as Primitive } from "radix-ui";
import type { ReactNode } from "react";
import { Button } from "./button";

export function Dialog({
  trigger,
  title,
  lead,
  wide = false,
  children,
  ...control
}: {
  trigger: ReactNode;
  title: string;
  lead: string;
  wide?: boolean;
  children: ReactNode;
  /** For a dialog that closes itself once its work is done. */
  open?: boolean;
  onOpenChange?(open: boolean): void;
}): ReactNode {
  return (
    <Primitive.Root {...control}>
      <Primitive.Trigger asChild>{trigger}</Primitive.Trigger>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-30 overflow-y-auto bg-scrim px-4 py-[12vh]">
          <Primitive.Content className={`panel mx-auto p-5 shadow-xl ${wide ? "max-w-2xl" : "max-w-md"}`}>
            <Primitive.Title className="text-[1rem] font-semibold">{title}</Primitive.Title>
            <Primitive.Description className="mt-1 mb-4 text-sm text-muted">{lead}</Primitive.Description>
            {children}
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

export function DialogActions({ close = "Cancel", children }: { close?: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex justify-end gap-2">
      <Primitive.Close asChild>
        <Button>{close}</Button>
      </Primitive.Close>
      {children}
    </div>
  );
}
