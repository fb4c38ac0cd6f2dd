# Copy this to .github/workflows/belay.yml, and set the repository variable BELAY_PACKAGE. See docs/attest.md.
name: Belay

# Not pull_request_target: this job runs the change's code, and needs no secret.
on: pull_request

permissions:
  contents: read

jobs:
  attest:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      # The merge of the change into its target, with both parents.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false

      # From here on, nothing on the runner reads a file of the change, such as its .npmrc.
      - name: Check out the target
        run: git checkout --quiet --detach "$GITHUB_SHA^1"

      - uses: actions/setup-node@v4
        with:
          node-version: 24

      # Ubuntu gives user namespaces only to the programs that an AppArmor profile names.
      - name: Allow the sandbox
        run: |
          sudo apt-get update --quiet
          sudo apt-get install --yes --quiet bubblewrap
          echo 'abi <abi/4.0>, profile belay-bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' |
            sudo tee /etc/apparmor.d/belay-bwrap
          sudo apparmor_parser --replace /etc/apparmor.d/belay-bwrap

      - name: Install Belay
        env:
          BELAY_PACKAGE: ${{ vars.BELAY_PACKAGE }}
        run: npm install --global --prefix "$RUNNER_TEMP/belay" "${BELAY_PACKAGE:?set this repository variable}"

      - name: Attest
        run: |
          "$RUNNER_TEMP/belay/bin/belay" attest belay.yaml --base HEAD --ref "$GITHUB_SHA" \
            --summary "$GITHUB_STEP_SUMMARY" \
            --junit "$RUNNER_TEMP/reports/junit.xml"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: belay
          path: ${{ runner.temp }}/reports
