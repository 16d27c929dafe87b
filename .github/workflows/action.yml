# Tries the Action on a small plugin. In your own repository, write `uses: OWNER/cchealth@TAG`.
name: Action

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  example:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Write a skill to check
        run: |
          mkdir -p example/skills/tea
          printf -- '---\ndescription: Brews tea. Use when asked for tea.\n---\nBoil the water.\n' \
            > example/skills/tea/SKILL.md

      - id: cchealth
        uses: ./
        with:
          paths: example
          since: ${{ github.event.pull_request.base.sha }}
          fail-on: warning
          sarif-file: cchealth.sarif

      - name: See that both reports were written
        env:
          MARKDOWN: ${{ steps.cchealth.outputs.markdown-file }}
        run: test -s "$MARKDOWN" && test -s cchealth.sarif
