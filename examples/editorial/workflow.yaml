# Researches, drafts and checks an article, and publishes it as a draft once a person has approved it.
# Start the service with "node publisher.mjs", and give Belay BELAY_ALLOW_HOSTS=127.0.0.1:4600.
workflow: editorial
kind: article
objective: A short, sourced article from the data, approved by a person and stored as a draft.
workspace: { source: source }
parameters:
  topic: { type: text, default: How borrowing at the town's library changed }
budget: { minutes: 20, turns: 60 }

stages:
  research:
    artifacts: [notes/research.md]
    contract:
      objective: Read data/ for the topic, and list the facts that matter in notes/research.md, each with a link to its file.
      parameters: { topic: text }
      scope: [notes/research.md]
      acceptance:
        - name: facts are in the data
          markdown: { path: notes/research.md, words: { min: 30 }, sources: [data/**], figures: data/loans.csv }
      agent: { model: replay/replay/research.yaml }

  outline:
    needs: [research]
    artifacts: [notes/outline.md]
    outputs: { title: text }
    contract:
      objective: From the research notes, write notes/outline.md, with the title as its heading and a second-level heading for each section.
      parameters: { topic: text }
      scope: [notes/outline.md]
      acceptance:
        - name: outline
          markdown: { path: notes/outline.md, words: { min: 15, max: 150 } }
      agent: { model: replay/replay/outline.yaml }

  draft:
    needs: [outline]
    contract:
      objective: Write article.md from the outline and the research notes. Keep the outline's headings, and cite the data for each figure.
      scope: [article.md]
      acceptance:
        - name: form
          markdown: { path: article.md, words: { min: 80, max: 400 }, front_matter: [title, summary] }
      agent: { model: replay/replay/draft.yaml }

  validate:
    needs: [draft]
    checks_only: true
    loop: { to: draft, max: 3 }
    contract:
      objective: Each figure of the article is in the data and cites it, and the article follows its outline.
      acceptance:
        - name: figures and sources
          markdown: { path: article.md, sources: [data/**], figures: data/loans.csv }
        - name: follows the outline
          run: node checks/follows-outline.mjs

  approve:
    needs: [validate]
    gate: Publish this article as a draft?
    with: { title: stages.outline.outputs.title }
    loop: { to: draft, max: 2 }

  publish:
    needs: [approve]
    outputs: { slug: text }
    contract:
      objective: Call publish_draft once, and give the slug that the service answers with.
      constraints:
        - protect: ["**"]
      built_in_tools: [read_file]
      tools:
        - name: publish_draft
          description: Store the approved article as a draft. It takes no arguments.
          # Nobody outside sees a draft, and delete_draft takes it back.
          risk: reversible
          input: { type: object, additionalProperties: false }
          # Belay reads the text from the files that were approved. No model types it again.
          from_base: { markdown: article.md }
          http: { url: "http://127.0.0.1:4600/api/posts" }
          idempotent: true
          confirm:
            url: "http://127.0.0.1:4600/api/posts/${result.slug}"
            until: body.state == 'draft' && body.markdown == args.markdown
          undo: { tool: delete_draft, args: { slug: "${result.slug}" } }
        - name: delete_draft
          description: Delete a draft.
          input: { type: object, properties: { slug: { type: string } }, required: [slug] }
          http: { method: DELETE, url: "http://127.0.0.1:4600/api/posts/${args.slug}" }
      acceptance:
        - name: the service lists a draft
          http: { url: "http://127.0.0.1:4600/api/posts", expect: "body.posts.exists(post, post.state == 'draft')" }
      agent: { model: replay/replay/publish.yaml }

  read-back:
    needs: [publish]
    checks_only: true
    with: { slug: stages.publish.outputs.slug }
    contract:
      objective: The service holds exactly the approved article, as a draft.
      parameters: { slug: text }
      workspace:
        network: ["127.0.0.1:4600"]
        env: { PUBLISHER: "http://127.0.0.1:4600" }
      acceptance:
        - name: same bytes, not public
          run: node checks/read-back.mjs
