export function split(cents, ways) {
  return Array(ways).fill(Math.round(cents / ways));
}
