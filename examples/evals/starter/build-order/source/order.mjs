export function order(graph) {
  return Object.keys(graph);
}
