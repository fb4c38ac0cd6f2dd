export const THEME_COOKIE = "belay-theme";
const YEAR_S = 365 * 24 * 3600;

export type Theme = "system" | "light" | "dark";

export function themeOf(value: string | undefined): Theme {
  return value === "light" || value === "dark" ? value : "system";
}

/** A cookie, so that the next page arrives in its theme and never flashes the other. */
export function applyTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  document.cookie = `${THEME_COOKIE}=${theme}; path=/; max-age=${YEAR_S}; samesite=lax`;
}
