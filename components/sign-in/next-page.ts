/** Where to go after signing in. Anything but a path of this site leads to the start page. */
export function nextPage(next: string | null, origin: string): string {
  const start = `${origin}/`;
  if (!next?.startsWith("/")) return start;
  try {
    // The whole URL is returned, because a path such as "/.//host" turns into "//host" when it is read a second time.
    const url = new URL(next, origin);
    return url.origin === origin ? url.href : start;
  } catch {
    return start;
  }
}
