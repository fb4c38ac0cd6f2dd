# Starts the factory when someone puts the label "belay" on an issue.
name: factory
workflow: factory
on: { labelled: belay }
