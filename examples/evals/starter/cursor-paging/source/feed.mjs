/** `posts` are `{ id, at }`, both whole numbers, in any order. */
export function page(posts, size, cursor) {
  const older = posts.filter(({ at }) => !cursor || at < Number(cursor)).sort((a, b) => b.at - a.at);
  const items = older.slice(0, size);
  return { items, cursor: items.length === size ? String(items.at(-1).at) : null };
}
