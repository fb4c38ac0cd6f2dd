cat > merge.mjs <<'END'
const isPlain = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export function merge(defaults, settings) {
  const merged = new Map(Object.entries(structuredClone(defaults)));
  for (const [key, value] of Object.entries(settings)) {
    merged.set(key, isPlain(value) && isPlain(merged.get(key)) ? merge(merged.get(key), value) : structuredClone(value));
  }
  return Object.fromEntries(merged);
}
END
