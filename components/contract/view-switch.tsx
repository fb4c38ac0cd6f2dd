import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";

export const VIEWS = { yaml: "YAML", form: "Form" };
type View = keyof typeof VIEWS;

/** The view lives in the URL. Changing it asks nothing of the server. */
export function useView(): [View, (view: View) => void] {
  const params = useSearchParams();
  const show = (view: View): void => {
    const url = new URL(location.href);
    if (view === "form") url.searchParams.set("view", view);
    else url.searchParams.delete("view");
    history.replaceState(null, "", url);
  };
  return [params.get("view") === "form" ? "form" : "yaml", show];
}

export function ViewSwitch<Key extends string>({
  views,
  view,
  onChange,
}: {
  views: Record<Key, string>;
  view: Key;
  onChange(view: Key): void;
}): ReactNode {
  return (
    <div className="flex rounded-md bg-wash p-0.5">
      {(Object.keys(views) as Key[]).map((each) => (
        <button
          key={each}
          type="button"
          aria-pressed={each === view}
          onClick={() => onChange(each)}
          className="h-9 rounded px-2.5 text-sm font-medium aria-pressed:bg-panel aria-pressed:shadow-xs sm:h-7"
        >
          {views[each]}
        </button>
      ))}
    </div>
  );
}
