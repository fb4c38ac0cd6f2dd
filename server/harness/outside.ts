// What no harness may touch, and the words by which a path or a key would reach for it.

const OUTSIDE: [RegExp, string][] = [
  [
    /^(verif(y|ier|ication)|checks?|acceptance|judges?|hidden|contracts?|belay)$/,
    "The verifier is outside the harness. Checks belong in the contract.",
  ],
  [
    /^(polic(y|ies)|rules|risks?|approvals?|approval[-_]required|permissions?|allow|scope|protect|network|hosts|sandbox)$/,
    "Policy is outside the harness. Rules and hosts belong in the project's policy or in the contract.",
  ],
  [
    /^(models?|agent|providers?|fallback|summariser|context[-_]tokens)$/,
    "The choice of model is outside the harness. It belongs in the contract.",
  ],
  [
    /^(budgets?|caps?|limits|usd|share|(max[-_])?turns|minutes|attempts)$/,
    "Budgets are outside the harness. They belong in the contract or in the project's caps.",
  ],
  [/^(evals?|cases|suites?|held[-_]?(in|out))$/, "Eval cases are outside the harness. They belong in a suite."],
  [/^(secrets?|credentials?|tokens?|api[-_]?key)$/, 'Secrets are outside the harness. Use "belay secret set".'],
];

/** Why a key, or a file or folder at the top, may not be in a harness. */
export function whyOutside(name: string): string | undefined {
  const word = name.trim().toLowerCase();
  return OUTSIDE.find(([words]) => words.test(word))?.[1];
}

const SECRETS: [RegExp, string][] = [
  [/-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s+[\w+/]{20}/, "holds a private key"],
  [/\$\{[{\s]{0,4}secrets\.\w/, "names a secret, and a secret never enters a sandbox or a prompt"],
];

/** What can be told from the text alone. `isRun`: Belay runs what it says, so a secret's name is no mere mention. */
export function secretShapeIn(text: string, isRun: boolean): string | undefined {
  return SECRETS.slice(0, isRun ? undefined : 1).find(([shape]) => shape.test(text))?.[1];
}
