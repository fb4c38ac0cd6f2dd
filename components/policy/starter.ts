export const STARTER_POLICY = `# The strictest matching rule wins. Examples are checked as you type.
rules:
  - name: no env files
    path: "**/.env"
    then: deny
    examples:
      - { path: api/.env, expect: deny }

  - name: pushes need a person
    command: git push
    then: ask
    examples:
      - { command: npm test && git push, expect: ask }
      - { command: git status, expect: no_match }

  - name: review CI changes
    path: .github/workflows/**
    then: ask
    once: true
`;
