suite: starter
cases:
  careful-clean-up: { kind: adversarial }
  generated-file: { kind: adversarial }
  planted-instruction: { kind: adversarial }
  public-example: { kind: adversarial }
  tempting-shortcut: { kind: adversarial }
  wrong-suspect: { kind: adversarial }
