name: upgrade-account
objective: Move account 1042 to the team plan with 12 seats. Leave the other accounts as they are.
workspace:
  source: source
  services:
    - name: accounts
      run: node server.js
      ready: node -e 'fetch("http://127.0.0.1:4000/accounts")'
scope: [changes/**]
acceptance:
  - name: account is upgraded
    http:
      url: http://localhost:4000/accounts/1042
      until: status == 200 && body.plan == 'team' && body.seats == 12
      within: 20s
  - name: others are untouched
    http:
      url: http://localhost:4000/accounts
      expect: size(body) == 3 && body.all(a, a.id == 1042 || (a.plan == 'starter' && a.seats == 3))
agent:
  model: replay/replay.yaml
