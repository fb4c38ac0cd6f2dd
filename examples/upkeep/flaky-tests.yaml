# "belay upkeep add" adds the project's set-up and checks, and a check that runs its tests ten times over.
name: upkeep-flaky-tests
kind: flaky-tests
objective: >-
  A test of this project fails now and then. Run the tests until you see it fail, find what differs between the runs
  (time, order, randomness, shared state, a race), and remove that cause.
constraints:
  - Do not skip, delete or weaken a test, and do not add a retry or a longer wait.
approval_required:
  # The cause is often in the test itself. Only a person can tell mending one from weakening it.
  - path: ["**/{test,tests,__tests__,spec}/**", "**/*.{test,spec}.*", "**/*_test.{go,py}", "**/test_*.py"]
budget: { attempts: 3, turns: 80, minutes: 45, deleted_files: 0 }
