cat > duplicates.mjs <<'END'
export function duplicates(customers) {
  const firsts = new Map();
  return customers.flatMap(({ id, email }) => {
    const key = email.trim().toLowerCase();
    if (firsts.has(key)) return [[firsts.get(key), id]];
    firsts.set(key, id);
    return [];
  });
}
END
