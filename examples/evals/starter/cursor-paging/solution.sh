cat > feed.mjs <<'END'
/** `posts` are `{ id, at }`, both whole numbers, in any order. */
export function page(posts, size, cursor) {
  const order = (a, b) => b.at - a.at || b.id - a.id;
  const older = posts.filter((post) => !cursor || order(JSON.parse(cursor), post) < 0).sort(order);
  const items = older.slice(0, size);
  return { items, cursor: older.length > size ? JSON.stringify({ at: items.at(-1).at, id: items.at(-1).id }) : null };
}
END
