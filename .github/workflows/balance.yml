# Shows what a pull request does to the presets, against the baseline of the branch that it merges into.
# It has no gate: .ci/run fails until a change that is meant is also stored in baselines/presets.
name: Balance

on: pull_request

permissions:
  contents: write # The plot is hosted on the branch petbalance-plots.
  pull-requests: write

concurrency:
  group: balance-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          scenarios: scenarios/presets
          baseline: baselines/presets
          threshold: "0.1"
