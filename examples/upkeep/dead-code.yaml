# "belay upkeep add" adds the project's set-up and checks, and the dead-code finder of its ecosystem.
name: upkeep-dead-code
kind: dead-code
objective: >-
  Remove the code that the "no dead code" check reports. First search for each name: if it is reached by reflection, by
  configuration or from outside this repository, keep it, and say so when you finish.
constraints:
  - Only delete, and tidy what a deletion leaves. Change no behaviour.
  - Do not silence a finding with a comment, an attribute or a use that is only there for the check.
  - protect:
      - "**/{knip,.knip}.{json,jsonc,js,ts}"
      - "**/knip.config.*"
      - "**/{package.json,pyproject.toml,Cargo.toml,.gitignore}"
budget: { attempts: 2, turns: 80, minutes: 30, deleted_files: 20 }
