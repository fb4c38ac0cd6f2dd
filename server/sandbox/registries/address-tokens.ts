import { unescape } from "node:querystring";
import { SHORTEST_MASKED } from "../network/mask";

// Some registries take their token in the address. A sandbox gets asterisks in its place, as it does in the links of a
// reply, and the proxy puts the token back for a download.

const SHORTEST_RANDOM = 16;
/** Random text falls into short pieces of one kind of character, and a name such as "AcmeEngineering2024" into long ones. */
const LONGEST_MEAN_PIECE = 3.5;
const PIECE = /[A-Z]?[a-z]+|[A-Z]+|\d+/g;
const TOKEN_PARAMETER = /token|key|secret|pass|auth|sig|credential/i;
const HIDDEN = /^(\*|%2a)+$/i;

/** The parts of a registry's path and query that are tokens, as they are written. */
export function tokensIn({ pathname, search }: URL): string[] {
  const inQuery = parametersOf(search)
    .filter(([name, value]) => (TOKEN_PARAMETER.test(name) && value.length >= SHORTEST_MASKED) || looksRandom(value))
    .map(([, value]) => value);
  return [...pathname.split("/").filter(looksRandom), ...inQuery];
}

export function withoutTokens(address: string, tokens: string[]): string {
  return tokens.reduce((rest, token) => rest.replaceAll(token, "*".repeat(token.length)), address);
}

/** Each token goes back only where `real` has it, so that a request cannot have it written somewhere else. */
export function withTokens(asked: URL, real: URL): URL {
  const [segments, parameters] = [real.pathname.split("/"), new Map(parametersOf(real.search))];
  const url = new URL(asked);
  url.pathname = asked.pathname
    .split("/")
    .map((segment, index) => (HIDDEN.test(segment) ? (segments[index] ?? segment) : segment))
    .join("/");
  url.search = asked.search.replace(/([^?&=]+)=([^&]*)/g, (whole, name: string, value: string) =>
    HIDDEN.test(value) && parameters.has(name) ? `${name}=${parameters.get(name)}` : whole,
  );
  return url;
}

function parametersOf(search: string): [name: string, value: string][] {
  return [...search.matchAll(/([^?&=]+)=([^&]*)/g)].map(([, name = "", value = ""]) => [name, value]);
}

function looksRandom(part: string): boolean {
  const runs = unescape(part).match(/[a-z\d]+/gi) ?? [];
  return runs.some(
    (run) => run.length >= SHORTEST_RANDOM && run.length / (run.match(PIECE)?.length ?? 1) < LONGEST_MEAN_PIECE,
  );
}
