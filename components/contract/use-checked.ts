import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";

const PAUSE_MS = 250;

export interface Checked<Report> {
  /** Of the text as it was at the last pause in typing. */
  report: Report | undefined;
  isCurrent: boolean;
  error: unknown;
}

/** The text as it was at the last pause in typing. */
export function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/** Has the server check a text whenever typing pauses. */
export function useChecked<Report>(
  kind: string,
  text: string,
  check: (text: string) => Promise<Report>,
): Checked<Report> {
  const settled = useSettled(text);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["checked", kind, settled],
    queryFn: () => check(settled),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { report: data, error, isCurrent: data !== undefined && settled === text && !isPlaceholderData };
}
