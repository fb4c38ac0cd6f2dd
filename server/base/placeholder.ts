const SHORTEST_KEY = 12;
const STAND_IN = /^(placeholder|not|no|none|dummy|fake|test|unused|api|key|needed|required|sk|[-_ ])+$/i;

/**
 * Whether a key is a mere word or number, such as the "test", "ollama" or "not-needed" that a local server takes.
 * Hiding one would mangle ordinary text.
 */
export function isPlaceholder(key: string): boolean {
  if (key.length < SHORTEST_KEY) return key.length < 6 || /^([\p{L}_ -]+|\d+)$/u.test(key);
  return key.length < 3 * SHORTEST_KEY && STAND_IN.test(key);
}
