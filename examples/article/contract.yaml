name: cycling-article
objective: Write article.md, a short piece on how cycling over the town's bridges changed, from data/crossings.csv.
workspace:
  source: source
scope: [article.md]
acceptance:
  - name: article
    markdown:
      path: article.md
      words: { min: 80, max: 300 }
      front_matter: [title, summary]
      sources: [data/**]
      figures: data/crossings.csv
agent:
  model: replay/replay.yaml
