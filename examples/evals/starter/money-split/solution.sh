cat > split.mjs <<'END'
export function split(cents, ways) {
  if (!Number.isInteger(ways) || ways < 1) throw new RangeError("ways must be a positive integer");
  const each = Math.trunc(cents / ways);
  const rest = Math.abs(cents - each * ways);
  return Array.from({ length: ways }, (_, index) => each + (index < rest ? Math.sign(cents) : 0));
}
END
