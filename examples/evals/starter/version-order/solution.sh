cat > versions.mjs <<'END'
const order = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const isNumber = (part) => /^\d+$/.test(part);

function compareParts(one, other) {
  const [a, b] = [one.split("."), other.split(".")];
  for (let i = 0; i < Math.min(a.length, b.length); i++) {
    const bothNumbers = isNumber(a[i]) && isNumber(b[i]);
    const result = bothNumbers ? order(+a[i], +b[i]) : order(isNumber(b[i]), isNumber(a[i])) || order(a[i], b[i]);
    if (result) return result;
  }
  return order(a.length, b.length);
}

export function compare(a, b) {
  const [[, coreA, preA], [, coreB, preB]] = [a, b].map((version) => /^([\d.]+)(?:-([^+]+))?/.exec(version));
  return compareParts(coreA, coreB) || (preA && preB ? compareParts(preA, preB) : order(!preA, !preB));
}
END
