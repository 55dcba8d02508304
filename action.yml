name: petbalance
description: Shows what a pull request does to pet DPS, in one comment that is kept up to date.
branding:
  icon: bar-chart-2
  color: blue

inputs:
  scenarios:
    description: A scenario, a sweep or a folder of them, from the repository's root. It is compared with the base revision's.
    default: ""
  baseline:
    description: A stored baseline, read at the base revision, to compare with in place of that revision's scenarios.
    default: ""
  patches:
    description: Git pathspecs, one a line, of the SQL, DBC, MPQ and conf files to judge. By default, all that it changes.
    default: ""
  server:
    description: More of your server's data, one source a line, such as a DBC folder or a snapshot. Later wins.
    default: ""
  revision:
    description: The base revision. By default, the commit that the pull request merges into, or the one before a push.
    default: ""
  timelines:
    description: How many fights to simulate for each scenario.
    default: ""
  threshold:
    description: The least change that counts, in percent.
    default: "0.5"
  spread:
    description: Fails the job if a sweep's spread is over this percentage at any point. It replaces the file's spread_pct.
    default: ""
  fail-on:
    description: Gates that fail the job, separated by commas, such as "changed,not-understood".
    default: ""
  key:
    description: Names the comment and the artifact. Give each use of this action in a repository its own.
    default: compare
  token:
    description: Needs write access to pull requests for the comment, and to contents for the plot in it.
    default: ${{ github.token }}

outputs:
  changed:
    description: Whether any scenario changed, as "true" or "false".
    value: ${{ steps.compare.outputs.changed }}
  folder:
    description: Where the report, the plot, the data and results.json are. Empty if no pet is touched.
    value: ${{ steps.compare.outputs.folder }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install petbalance
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/petbalance-venv"
        cd "$GITHUB_ACTION_PATH"
        "$RUNNER_TEMP/petbalance-venv/bin/pip" install -q ".[github,sql]"
        if ! PATH="$PATH:/usr/sbin" command -v mysqld mariadbd >/dev/null; then
          echo "::notice::No database server is installed, so joins and procedures in SQL are not understood."
        fi

    - id: compare
      name: Compare
      shell: bash
      env:
        SCENARIOS: ${{ inputs.scenarios }}
        BASELINE: ${{ inputs.baseline }}
        PATCHES: ${{ inputs.patches }}
        SPREAD: ${{ inputs.spread }}
        SERVER: ${{ inputs.server }}
        REVISION: ${{ inputs.revision }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        TIMELINES: ${{ inputs.timelines }}
        THRESHOLD: ${{ inputs.threshold }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: PATH="$RUNNER_TEMP/petbalance-venv/bin:$PATH" bash "$GITHUB_ACTION_PATH/.github/action/compare.sh"

    - if: steps.compare.outputs.folder != ''
      uses: actions/upload-artifact@v4
      with:
        name: petbalance-${{ inputs.key }}
        path: ${{ steps.compare.outputs.folder }}
        overwrite: true

    - if: steps.compare.outputs.folder != ''
      name: Comment
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        FOLDER: ${{ steps.compare.outputs.folder }}
        KEY: ${{ inputs.key }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: PATH="$RUNNER_TEMP/petbalance-venv/bin:$PATH" petbalance comment "$FOLDER" --key="$KEY" ${NUMBER:+--pull-request="$NUMBER"}

    - if: steps.compare.outputs.outdated != ''
      name: Update an earlier comment
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        FOLDER: ${{ steps.compare.outputs.outdated }}
        KEY: ${{ inputs.key }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: PATH="$RUNNER_TEMP/petbalance-venv/bin:$PATH" petbalance comment "$FOLDER" --key="$KEY" --pull-request="$NUMBER" --only-update

    - if: steps.compare.outputs.failed == 'true'
      name: Fail on a gate
      shell: bash
      run: |
        echo "::error::A gate failed. The job summary says which."
        exit 1
