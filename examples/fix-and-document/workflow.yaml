# Fixes a bug, then documents the fix.
workflow: fix-and-document
budget: { turns: 20 }
stages:
  fix:
    contract: ../bug-fix/contract.yaml
  document:
    contract: document.yaml
    needs: [fix]
    outputs:
      breaking: { type: boolean, description: Whether a caller has to change its code. }
  approve:
    gate: This change breaks callers. Go on?
    needs: [document]
    when: stages.document.outputs.breaking
