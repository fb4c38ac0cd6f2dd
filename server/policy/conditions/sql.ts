const TOKEN =
  /[ \t\r\n]*('(?:[^'\\]|'')*'|"\w+"|\d+(?:\.\d+)?(?![\w.])|\$\d+|[a-z_]\w*(?![\w'])|[<>=!]+|::|[(),.*+/%;?-])/giy;
const MAX_LENGTH = 65_536;
const LITERAL = /^['\d]/;

const words = (list: string): Set<string> => new Set(list.split(" "));
/** Each brings in rows that the filter does not cover, or changes what an AND joins. */
const BEYOND_THE_FILTER = words("select table with union intersect except minus join apply using into case values ;");
/** What may come before a bracket. Any other function could run a query of its own. */
const BEFORE_BRACKET = words(
  "select distinct where and or not in by having count sum avg min max lower upper length round abs coalesce date_trunc now",
);
const AFTER_WHERE = words("group order having limit offset returning");

/** A statement's tokens, with names in lower case. Undefined for what databases read in different ways, such as comments. */
function tokensOf(sql: string): string[] | undefined {
  if (sql.length > MAX_LENGTH) return undefined;
  const text = sql.trim();
  const matches = [...text.matchAll(TOKEN)];
  if (matches.reduce((length, [all]) => length + all.length, 0) !== text.length) return undefined;
  if (matches.some(([, token], index) => ["--", "/*"].includes(`${token}${matches[index + 1]?.[0]}`))) return undefined;
  const tokens = matches.map(([, token = ""]) => (/^['"]/.test(token) ? token : token.toLowerCase()));
  return tokens.at(-1) === ";" ? tokens.slice(0, -1) : tokens;
}

/** Whether the statement is one of the templates, in which `?` stands for one string, number or parameter. */
export function isListedQuery(sql: string, templates: string[]): boolean {
  const tokens = tokensOf(sql);
  return templates.some((template) => {
    const wanted = tokensOf(template);
    if (!wanted) throw new Error("a template of sqlListed() has a comment or a character that it does not read");
    const fits = (token: string, index: number): boolean =>
      token === wanted[index] || (wanted[index] === "?" && (LITERAL.test(token) || token.startsWith("$")));
    return tokens?.length === wanted.length && tokens.every(fits);
  });
}

/** Whether it is one SELECT, UPDATE or DELETE on one table that can only touch rows where `column = value`. */
export function isFilteredBy(sql: string, column: string, value: string | number): boolean {
  const tokens = tokensOf(sql) ?? [];
  const outer = outsideBrackets(tokens);
  const where = outer?.indexOf("where") ?? -1;
  if (!outer || where === -1 || tokens.slice(1).some((token) => BEYOND_THE_FILTER.has(token))) return false;
  const isCall = (token: string, index: number): boolean =>
    tokens[index + 1] === "(" && /^["\w]/.test(token) && (!BEFORE_BRACKET.has(token) || tokens[index - 1] === ".");
  const name = column.toLowerCase();
  if (tokens.some(isCall) || !readsOneTable(outer.slice(0, where), name)) return false;

  const end = outer.findIndex((token, index) => index > where && AFTER_WHERE.has(token));
  const filter = outer.slice(where + 1, end === -1 ? undefined : end);
  if (filter.includes("or") || filter.includes("xor")) return false;
  const literal = typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value);
  return conjunctsOf(filter).some((terms) => {
    const [left, sign, right, ...rest] = terms[1] === "." ? terms.slice(2) : terms;
    return (left === name || left === `"${name}"`) && sign === "=" && right === literal && rest.length === 0;
  });
}

/** The tokens with each pair of brackets, and all within it, as `()`. */
function outsideBrackets(tokens: string[]): string[] | undefined {
  const outer: string[] = [];
  let depth = 0;
  for (const token of tokens) {
    if (token === "(") depth++;
    else if (token === ")" && --depth < 0) return undefined;
    if (depth === 0) outer.push(token === ")" ? "()" : token);
  }
  return depth === 0 ? outer : undefined;
}

function readsOneTable(head: string[], column: string): boolean {
  const isTable = (tokens: string[]): boolean => /^["\w]+( \. ["\w]+)?(( as)? \w+)?$/.test(tokens.join(" "));
  if (head[0] === "select" || head[0] === "delete") {
    return head.includes("from") && isTable(head.slice(head.indexOf("from") + 1));
  }
  const set = head.indexOf("set");
  // An update must not hand the row to another tenant.
  const isRisky = (token: string): boolean => ["from", column].includes(token.replaceAll('"', "").toLowerCase());
  const setsRow = head.some((token, index) => token === "()" && ["set", ","].includes(head[index - 1] ?? ""));
  return head[0] === "update" && set !== -1 && isTable(head.slice(1, set)) && !head.some(isRisky) && !setsRow;
}

/** Splits at each AND that is not part of a BETWEEN. */
function conjunctsOf(filter: string[]): string[][] {
  const conjuncts: string[][] = [[]];
  let openBetweens = 0;
  for (const token of filter) {
    if (token === "and" && openBetweens === 0) conjuncts.push([]);
    else conjuncts.at(-1)?.push(token);
    if (token === "between") openBetweens++;
    else if (token === "and" && openBetweens > 0) openBetweens--;
  }
  return conjuncts;
}
