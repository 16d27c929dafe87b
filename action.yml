name: cchealth
description: Check Claude Code skills, agents, hooks, plugins and marketplaces, and annotate the pull request.
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: What to check, one path a line.
    default: .
  since:
    description: A git ref to compare with. Only new findings then count.
    default: ""
  fail-on:
    description: "The mildest finding that fails the step: error, warning or never."
    default: ""
  min-score:
    description: Fail if the overall score is below this.
    default: ""
  profile:
    description: "`agentskills` adds the limits of the open Agent Skills specification."
    default: ""
  config:
    description: A configuration file to use in place of the repository's own, or `none`.
    default: ""
  baseline:
    description: A baseline file to use in place of the configured one, or `none`.
    default: ""
  sarif-file:
    description: Also write the findings here as SARIF.
    default: ""

outputs:
  markdown-file:
    description: The path of the Markdown report, which fits a pull-request comment.
    value: ${{ steps.check.outputs.markdown-file }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install cchealth
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps Python from importing a module of the checked repository.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/cchealth"
        programs="$RUNNER_TEMP/cchealth/bin"
        [ -d "$programs" ] || programs="$RUNNER_TEMP/cchealth/Scripts"
        "$programs/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "program=$programs/cchealth" >> "$GITHUB_OUTPUT"

    - id: check
      name: Run cchealth check
      shell: bash
      env:
        CCHEALTH: ${{ steps.install.outputs.program }}
        PATHS: ${{ inputs.paths }}
        SINCE: ${{ inputs.since }}
        FAIL_ON: ${{ inputs.fail-on }}
        MIN_SCORE: ${{ inputs.min-score }}
        PROFILE: ${{ inputs.profile }}
        CONFIG: ${{ inputs.config }}
        BASELINE: ${{ inputs.baseline }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        words=()
        option() { [ -z "$2" ] || words+=("--$1=$2"); }
        file_option() { if [ "$2" = none ]; then words+=("--no-$1"); else option "$1" "$2"; fi; }
        option since "$SINCE"
        option fail-on "$FAIL_ON"
        option min-score "$MIN_SCORE"
        option profile "$PROFILE"
        file_option config "$CONFIG"
        file_option baseline "$BASELINE"
        words+=(--)
        while IFS= read -r path; do
          [ -z "$path" ] || words+=("$path")
        done <<< "$PATHS"

        # Exit 1 is the gate, which the last run decides. Exit 2 ends the step at once.
        report() { "$CCHEALTH" check --format "$1" --output "$2" "${words[@]}" || [ $? -eq 1 ] || exit 2; }
        markdown="$(mktemp -d "$RUNNER_TEMP/cchealth-XXXXXX")/report.md"
        report md "$markdown"
        cat "$markdown" >> "$GITHUB_STEP_SUMMARY"
        echo "markdown-file=$markdown" >> "$GITHUB_OUTPUT"
        [ -z "$SARIF_FILE" ] || report sarif "$SARIF_FILE"
        "$CCHEALTH" check --format github "${words[@]}"
