# "belay upkeep add" adds the project's set-up and checks, and the update command of its package manager.
name: upkeep-dependencies
kind: dependencies
objective: >-
  Bring the locked dependencies up to date. Set-up has run the package manager's update on a copy of the repository, in
  $HOME/upkeep/next, and the "dependencies are current" check shows which files differ from it. Copy those files here.
  If the new versions break a check, adapt the code to them.
constraints:
  - Add and remove no dependency, and change no version range by hand.
budget: { attempts: 3, turns: 60, minutes: 30, deleted_files: 0 }
