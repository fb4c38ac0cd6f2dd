export async function* lines(chunks) {
  for await (const chunk of chunks) yield* chunk.toString().split("\n");
}
