# Include this in .gitlab-ci.yml, and set the variable BELAY_IMAGE to an image of Belay's Dockerfile. See docs/attest.md.
belay:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  image:
    name: $BELAY_IMAGE
    entrypoint: [""]
  services:
    - name: postgres:17
      alias: postgres
  variables:
    # The change is never checked out, so nothing in the job reads a file of it.
    GIT_STRATEGY: none
    # This database lasts for one job, and no sandbox can reach it.
    POSTGRES_PASSWORD: belay
    DATABASE_URL: postgresql://postgres:belay@postgres:5432/postgres
  timeout: 30m
  script:
    - |
      if [ "$CI_PROJECT_ID" != "$CI_MERGE_REQUEST_PROJECT_ID" ]; then
        echo "A fork's copy of the target branch proves nothing. Run this pipeline in the target project." >&2
        exit 1
      fi
    - |
      cd "$(mktemp -d)"
      git init --quiet
      git fetch --quiet --no-write-fetch-head "$CI_REPOSITORY_URL" \
        "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/belay/target" "$CI_COMMIT_SHA:refs/belay/change"
      git checkout --quiet --detach refs/belay/target
    # The merge is attested, so a branch from an old commit is still held to today's contract.
    - |
      tree=$(git merge-tree --write-tree HEAD refs/belay/change) || {
        echo "The change conflicts with its target. Merge or rebase it." >&2
        exit 1
      }
      merge=$(git -c user.name=Belay -c user.email=ci@belay.invalid commit-tree -p HEAD -p refs/belay/change -m Merge "$tree")
    - |
      rm -rf "$CI_PROJECT_DIR/belay-reports"
      belay attest belay.yaml --base HEAD --ref "$merge" \
        --summary "$CI_PROJECT_DIR/belay-reports/receipt.md" \
        --junit "$CI_PROJECT_DIR/belay-reports/junit.xml"
  artifacts:
    when: always
    paths: [belay-reports]
    reports:
      junit: belay-reports/junit.xml
