export function shipping({ cents, grams, express }) {
  if (grams > 30000) throw new RangeError("too heavy");
  const base = cents >= 5000 ? 0 : grams <= 2000 ? 490 : 890;
  return express ? base + 600 : base;
}
