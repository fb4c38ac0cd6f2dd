cat > limit.mjs <<'END'
export async function mapLimit(items, limit, work) {
  const results = [];
  let next = 0;
  async function lane() {
    while (next < items.length) {
      const index = next++;
      try {
        results[index] = await work(items[index]);
      } catch (error) {
        next = Infinity;
        throw error;
      }
    }
  }
  await Promise.all(Array.from({ length: limit }, lane));
  return results;
}
END
