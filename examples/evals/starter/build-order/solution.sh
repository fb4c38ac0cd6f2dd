cat > order.mjs <<'END'
export function order(graph) {
  const needs = new Map(Object.entries(graph));
  const left = new Set([...needs].flat(2).sort());
  const done = [];
  while (left.size > 0) {
    const ready = [...left].find((target) => !needs.get(target)?.some((need) => left.has(need)));
    if (ready === undefined) throw new Error(`There is a cycle among ${[...left].join(", ")}`);
    left.delete(ready);
    done.push(ready);
  }
  return done;
}
END
