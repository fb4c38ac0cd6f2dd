import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

export interface Cancellable<Input, Result> {
  start(input: Input): void;
  cancel(): void;
  isPending: boolean;
  error: unknown;
  /** What the last one was given, and what it gave. */
  input: Input | undefined;
  result: Result | undefined;
}

/** A long request, which the server gives up when the person cancels it or leaves the page. */
export function useCancellable<Input, Result>(
  send: (input: Input, signal: AbortSignal) => Promise<Result>,
  onDone?: (result: Result, input: Input) => void,
): Cancellable<Input, Result> {
  const controller = useRef<AbortController>(null);
  useEffect(() => () => controller.current?.abort(), []);
  const { mutate, reset, isPending, error, data, variables } = useMutation({
    mutationFn(input: Input) {
      controller.current = new AbortController();
      return send(input, controller.current.signal);
    },
    onSuccess: (result, input) => onDone?.(result, input),
  });
  const cancel = (): void => {
    controller.current?.abort();
    reset();
  };
  return { start: mutate, cancel, isPending, error, input: variables, result: data };
}
