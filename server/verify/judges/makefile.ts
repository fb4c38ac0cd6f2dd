const MAX_EXPANSIONS = 8;
const MAX_LINE_LENGTH = 65_536;

export const MAKEFILE_NAMES = ["GNUmakefile", "makefile", "Makefile"];

interface Rule {
  needs: string[];
  recipe: string[];
}

export function includesOf(makefile: string): string[] {
  return [...makefile.matchAll(/^[-s]?include[ \t]+(.+)$/gm)].flatMap((match) => match[1]!.trim().split(/\s+/));
}

/** The shell lines that making these goals runs. With no goal, it is the first. */
export function recipesOf(makefile: string, goals: string[]): string[] {
  const variables = new Map([
    ["MAKE", "make"],
    ["CURDIR", "."],
  ]);
  const expand = (text: string, left = MAX_EXPANSIONS): string => {
    const next = text
      .replace(/(?<!\$)\$[({](\w+)[)}]/g, (_, name) => variables.get(name) ?? "")
      .slice(0, MAX_LINE_LENGTH);
    return next === text || left === 0 ? next : expand(next, left - 1);
  };

  const rules = new Map<string, Rule>();
  let open: Rule[] = [];
  for (const line of makefile.replace(/\\\r?\n/g, " ").split(/\r?\n/)) {
    const assignment = /^(?:export +)?(\w+) *([:?+]*)= *(.*)/.exec(line);
    const head = /^([^\s#:][^#:]*)::?([^;#]*)(?:;(.*))?/.exec(line);
    if (line.startsWith("\t")) open.forEach((rule) => rule.recipe.push(line));
    else if (assignment) {
      const [, name = "", operator, value = ""] = assignment;
      variables.set(name, operator === "+" ? `${variables.get(name) ?? ""} ${value}` : value);
    } else if (head) {
      open = wordsOf(expand(head[1]!)).map((target) => {
        const rule = rules.get(target) ?? { needs: [], recipe: [] };
        rule.needs.push(...wordsOf(expand(head[2]!)));
        if (head[3]) rule.recipe.push(head[3]);
        rules.set(target, rule);
        return rule;
      });
    }
  }

  const first = variables.get(".DEFAULT_GOAL") ?? [...rules.keys()].find((target) => !/^\.|%/.test(target)) ?? "";
  const wanted = new Set(goals.length > 0 ? goals : [first]);
  for (const target of wanted) rules.get(target)?.needs.forEach((need) => wanted.add(need));
  return [...wanted].flatMap((target) => {
    const { needs = [], recipe = [] } = rules.get(target) ?? {};
    const automatic: Record<string, string> = { $: "$", "@": target, "<": needs[0] ?? "", "^": needs.join(" ") };
    return recipe.map((line) =>
      expand(line)
        .replace(/^[\s@+-]+/, "")
        .replace(/\$([$@<^])/g, (_, sign) => automatic[sign]!),
    );
  });
}

function wordsOf(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}
