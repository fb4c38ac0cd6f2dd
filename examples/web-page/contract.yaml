name: sign-up-form
objective: Visitors can join the seed library's list with their email address, and are thanked for it.
workspace:
  source: source
scope: [public/**]
acceptance:
  - name: sign-up
    browser:
      start: node server.js
      url: http://localhost:3000/
      steps:
        - { fill: "#email", value: reader@example.com }
        - click: button
      expect:
        - { selector: h1, text: Seed library }
        - { selector: "[role=status]", text: "Thank you. We will write to reader@example.com." }
agent:
  model: replay/replay.yaml
