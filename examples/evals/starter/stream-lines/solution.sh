cat > lines.mjs <<'END'
export async function* lines(chunks) {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of chunks) {
    const whole = (rest + decoder.decode(chunk, { stream: true })).split(/\r?\n/);
    rest = whole.pop();
    yield* whole;
  }
  rest += decoder.decode();
  if (rest) yield rest;
}
END
