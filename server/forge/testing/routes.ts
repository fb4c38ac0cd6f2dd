/** `routes` maps "METHOD /path/:name" to a handler, which gets the request and the decoded names. */
export function route(routes, request, path) {
  for (const [pattern, handle] of Object.entries(routes)) {
    const found = new RegExp(`^${pattern.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`).exec(`${request.method} ${path}`);
    if (!found) continue;
    const names = Object.entries(found.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    return handle({ ...request, ...Object.fromEntries(names) });
  }
  return undefined;
}

/** One page of a list, and the number of the next one if there is one. */
export function pageOf(items, query, defaultSize) {
  const [page, size] = [Number(query.page ?? 1), Math.min(Number(query.per_page ?? defaultSize), 100)];
  return { json: items.slice((page - 1) * size, page * size), next: page * size < items.length ? page + 1 : undefined };
}
