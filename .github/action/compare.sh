#!/usr/bin/env bash
# The Compare step of action.yml, which passes its inputs as variables. A failed gate is an output, not a failure,
# so that the comment is still posted.
set -euo pipefail

if [[ -z $SCENARIOS && (-z $PATCHES || -n $BASELINE) ]]; then
  echo "::error::Give the action scenarios or patches. A baseline needs scenarios too."
  exit 2
fi

# A pull request is checked out as a merge, whose first parent can be newer than the base that its event names.
base=${REVISION:-$EVENT_BASE}
head=$(git rev-parse HEAD)
if [[ -z $REVISION && ($base =~ ^0*$ || ($GITHUB_EVENT_NAME == pull_request && $head == "$GITHUB_SHA")) ]]; then
  base=$(git cat-file commit HEAD | awk '/^parent / && !seen++ { print $2 }')
  base=${base:-HEAD}
fi
if ! commit=$(git rev-parse --verify -q --end-of-options "$base^{commit}"); then
  git fetch -q --no-tags --depth=1 --end-of-options origin "$base"
  commit=$(git rev-parse FETCH_HEAD)
fi

work=$(mktemp -d "$RUNNER_TEMP/petbalance.XXXXXX")
options=(--json --out="$work/out" --threshold="$THRESHOLD")
options+=(${TIMELINES:+--timelines="$TIMELINES"} ${FAIL_ON:+--fail-on="$FAIL_ON"})

patches=()
if [[ -n $PATCHES ]]; then
  git diff -z --name-only --no-renames --diff-filter=AM "$commit" HEAD -- "$PATCHES" >"$work/changed"
  while IFS= read -r -d '' file; do
    if [[ $file == *.[sS][qQ][lL] ]]; then patches+=("$file"); fi
  done <"$work/changed"
fi
if ((${#patches[@]} == 1)); then
  options+=(--patch="${patches[0]}")
elif ((${#patches[@]} > 1)); then
  # In name order, as a server applies them. Any may start with a byte order mark, or lack its last semicolon.
  for file in "${patches[@]}"; do
    LC_ALL=C sed $'1s/^\xef\xbb\xbf//' <"$file"
    printf '\n;\n'
  done >"$work/patches.sql"
  options+=(--patch="$work/patches.sql")
fi

sides=()
if [[ -n $BASELINE ]]; then
  sides=("$commit:$BASELINE" "$SCENARIOS")
elif [[ -n $SCENARIOS ]]; then
  sides=("$commit:$SCENARIOS")
elif ((${#patches[@]} == 0)); then
  echo "::notice::No SQL file was added or edited, so there is nothing to compare."
  echo "changed=false" >>"$GITHUB_OUTPUT"
  exit 0
fi

status=0
petbalance compare "${options[@]}" -- ${sides[@]+"${sides[@]}"} >"$work/results.json" || status=$?
if [[ $status -gt 1 || ! -f $work/out/report.html ]]; then exit $((status > 1 ? status : 2)); fi
mv "$work/results.json" "$work/out"
{
  echo "folder=$work/out"
  echo "failed=$( ((status)) && echo true || echo false)"
  echo "changed=$(python3 -c 'import json, sys; print(json.dumps(json.load(sys.stdin)["changed"]))' <"$work/out/results.json")"
} >>"$GITHUB_OUTPUT"
