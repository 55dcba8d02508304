#!/usr/bin/env bash
# The Compare step of action.yml, which passes its inputs as variables. A failed gate is an output, not a failure,
# so that the comment is still posted.
set -euo pipefail

refuse() {
  echo "::error::$1"
  exit 2
}

# Prints the value at a path of keys in a JSON file, or nothing.
json() {
  [[ -f $1 ]] || return 0
  python3 -c '
import json, sys
value = json.load(open(sys.argv[1], encoding="utf-8"))
for key in sys.argv[2:]:
    value = (value or {}).get(key)
print(json.dumps(value).strip("\"") if value is not None else "")' "$@"
}

# Prints a revision's commit, and fetches it if this clone lacks it.
commit_of() {
  git rev-parse --verify -q --end-of-options "$1^{commit}" && return
  git fetch -q --no-tags --depth=1 --end-of-options origin "$1" || refuse "Cannot fetch the revision $1." >&2
  git rev-parse FETCH_HEAD
}

[[ -n $SCENARIOS || -z $BASELINE ]] || refuse "A baseline needs scenarios too."

event=${GITHUB_EVENT_PATH:-}
checked_out=$(git rev-parse HEAD)
head=$checked_out
base=${REVISION:-$EVENT_BASE}
dots=..
if [[ $GITHUB_EVENT_NAME == pull_request_target ]]; then
  # That event checks out the base. The pull request's own files are read from git, and none of them is run.
  head=$(json "$event" pull_request head sha)
  [[ -n $head ]] || refuse "The event does not name the pull request's head. Run this action on pull_request."
  head=$(commit_of "$head")
  dots=...
elif [[ $GITHUB_EVENT_NAME == pull_request && $head != "$GITHUB_SHA" ]]; then
  dots=... # The head is checked out, and the base may have moved on since it branched.
elif [[ -z $REVISION && ($base =~ ^0*$ || $GITHUB_EVENT_NAME == pull_request) ]]; then
  # A pull request is checked out as a merge, whose first parent can be newer than the base that its event names.
  base=$(git cat-file commit HEAD | awk '/^parent / && !seen++ { print $2 }')
  base=${base:-HEAD}
fi
base=$(commit_of "$base")

start=$base
if [[ $dots == ... ]]; then
  for depth in 100 1000 10000; do
    if git merge-base "$base" "$head" >/dev/null; then break; fi
    git fetch -q --no-tags --depth="$depth" origin "$base" "$head"
  done
  start=$(git merge-base "$base" "$head") || refuse "There is no merge base here. Check out with fetch-depth: 0."
fi

work=$(mktemp -d "$RUNNER_TEMP/petbalance.XXXXXX")
options=(--json --out="$work/out" --threshold="$THRESHOLD")
options+=(${TIMELINES:+--timelines="$TIMELINES"} ${FAIL_ON:+--fail-on="$FAIL_ON"} ${SPREAD:+--spread="$SPREAD"})
if [[ -n $PATCHES || -z $SCENARIOS ]]; then options+=(--commits="$base$dots$head"); fi
while IFS= read -r pathspec; do
  if [[ -n $pathspec ]]; then options+=(--path="$pathspec"); fi
done <<<"$PATCHES"

# A source that is in the repository is taken from the base revision, so that the change to it is what gets priced.
while IFS= read -r source; do
  [[ -n $source ]] || continue
  if [[ $source != *://* ]] && git cat-file -e "$base:$source" 2>/dev/null; then
    mkdir -p "$work/base"
    git archive "$base" -- "$source" | tar -x -C "$work/base"
    source=$work/base/$source
  fi
  options+=(--server="$source")
done <<<"${SERVER:-}"

sides=()
if [[ -n $SCENARIOS ]]; then
  candidate=$SCENARIOS
  # Read from git, a pull request's scenarios can name nothing outside the repository.
  if [[ $head != "$checked_out" ]] || git cat-file -e "$head:$SCENARIOS" 2>/dev/null; then candidate=$head:$SCENARIOS; fi
  sides=("$start:${BASELINE:-$SCENARIOS}")
  if [[ -n $BASELINE || $candidate != "$SCENARIOS" ]]; then sides+=("$candidate"); fi
fi

status=0
petbalance compare "${options[@]}" -- ${sides[@]+"${sides[@]}"} >"$work/results.json" || status=$?
if [[ $status -gt 1 || ! -f $work/out/report.html ]]; then exit $((status > 1 ? status : 2)); fi
mv "$work/results.json" "$work/out"
echo "changed=$(json "$work/out/results.json" changed)" >>"$GITHUB_OUTPUT"
if [[ $status == 0 && $(json "$work/out/results.json" touches_pets) == false ]]; then
  echo "::notice::Nothing here touches a pet, so there is no comment."
  # An earlier push may have drawn one.
  if [[ $(json "$event" action) == synchronize ]]; then echo "outdated=$work/out" >>"$GITHUB_OUTPUT"; fi
  exit 0
fi
{
  echo "folder=$work/out"
  echo "failed=$( ((status)) && echo true || echo false)"
} >>"$GITHUB_OUTPUT"
