# The software factory: from a labelled issue to a merged change that is watched.
workflow: factory
objective: Resolve an issue with a tested and reviewed change, release it, and see that it stays healthy.
kind: bug-fix
workspace:
  source: https://git.example/acme/shop # Your connected repository.
parameters:
  title: { type: text, description: The issue's title. }
  body: { type: text, default: "", description: The issue's text. }
budget: { usd: 10, minutes: 60 }

# The contracts are written out here, so that a dial which names this workflow covers all that it runs.
stages:
  triage:
    contract:
      agent: &agent
        model: replay/replay.yaml # Scripted. For a real model in every stage, change this line: anthropic/MODEL
      objective: >-
        Decide whether the issue in the parameters can be resolved in this repository without asking anyone.
        Read the code, try to reproduce the problem, and write your finding and its evidence to notes/triage.md, under
        one title. Change no code.
      parameters: &issue
        title: text
        body: { type: text, default: "" }
      scope: [notes/triage.md]
      acceptance:
        - name: triage note
          markdown: { path: notes/triage.md, words: { min: 10, max: 500 } }
      budget: { turns: 30, usd: 1 }
    outputs:
      actionable: { type: boolean, description: "False for a question, a duplicate, or a report too vague to test." }
      reason: { type: text, description: One or two sentences for the person who opened the issue. }
    artifacts: [notes/triage.md]

  decline:
    comment: {}
    needs: [triage]
    when: "!stages.triage.outputs.actionable"
    with:
      body: "'Belay did not take this up. ' + stages.triage.outputs.reason"

  spec:
    needs: [triage]
    when: stages.triage.outputs.actionable
    contract:
      agent: *agent
      objective: >-
        From the issue and the triage note, write notes/spec.md, under one title. List examples that a test can check,
        and what must stay as it is. Change no code.
      parameters: *issue
      scope: [notes/spec.md]
      acceptance:
        - name: specification
          markdown: { path: notes/spec.md, words: { min: 20, max: 1000 } }
      budget: { turns: 30, usd: 1 }
    artifacts: [notes/spec.md]

  implement:
    needs: [spec]
    contract:
      agent: *agent
      objective: Make the smallest change that meets the specification, with a new test for each of its examples.
      parameters: *issue
      scope: [src/**, test/**]
      constraints:
        - protect: [src/server.js] # It answers the health check.
      acceptance: &tests
        - name: tests
          run: node --test --test-reporter=tap
          report: tap
          fails_before: true
      budget: { attempts: 3, turns: 100, usd: 4 }

  review:
    needs: [implement]
    contract:
      agent: *agent
      objective: >-
        Review the change that the stage "implement" made, against the specification. Look for examples that have no
        test, for wrong edge cases and for changes that nobody asked for. Write notes/review.md, under one title.
        Change no code.
      parameters: *issue
      scope: [notes/review.md]
      acceptance:
        - name: review note
          markdown: { path: notes/review.md, words: { min: 3, max: 1000 } }
      budget: { turns: 40, usd: 1 }
    outputs:
      approved: boolean
      comments: { type: text, description: "What must change, if anything." }
    artifacts: [notes/review.md]
    loop: { to: implement, max: 2, when: "!stages.review.outputs.approved", reason: stages.review.outputs.comments }

  # No agent: the whole change, on a fresh copy. These checks run again if the target moves before the merge.
  verify:
    needs: [review]
    checks_only: true
    contract:
      objective: The change resolves the issue, and passes the project's tests.
      parameters: *issue # `title` names the pull request.
      scope: [src/**, test/**]
      acceptance: *tests
    loop: { to: implement, max: 1 }

  # The pull request is merged once a person or the dial accepts it.
  release:
    needs: [verify]
    deliver: { to: pull_request }

  # This starts the merged commit. To watch a deployment instead, give its URL and take the service out.
  monitor:
    needs: [release]
    checks_only: true
    from: release
    when: stages.release.outputs.merged
    wait: 1m
    contract:
      objective: The released shop is healthy.
      workspace:
        services:
          - { name: shop, run: node src/server.js, ready: "node -e 'fetch(\"http://127.0.0.1:4000\")'" }
      acceptance:
        - name: health
          http: { url: "http://localhost:4000/health", expect: status == 200 && body.ok }

  announce:
    comment: {}
    needs: [monitor]
    with:
      body: "'Released in ' + stages.release.outputs.url + '. The health check passes.'"

  revert:
    revert: { stage: release }
    needs: [monitor]
    when: stages.monitor.status == 'failed'
    with: { reason: stages.monitor.reason }

  # Add the label "belay" here to have the factory take up its own regressions unasked.
  report:
    open_issue: {}
    needs: [monitor]
    when: stages.monitor.status == 'failed'
    with:
      title: "'Health check failed after: ' + parameters.title"
      body: "'The health check failed after ' + stages.release.outputs.url + ' was merged.\\n\\n' + stages.monitor.reason"
      labels: "['regression']"
