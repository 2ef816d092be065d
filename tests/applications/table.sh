#!/usr/bin/env bash
# Prints what run.sh found as the table of docs/applications.md. A pair is the landlock tier / the full tier.
#
#   tests/applications/table.sh DIR...    each with the results of one application
set -euo pipefail
echo '| application | manager | packages with scripts | denials | lines needed | build | plain install | with Stockade |'
echo '|---|---|---|---|---|---|---|---|'
for dir; do
    find "$dir" -mindepth 2 -maxdepth 2 -name result.json -exec cat {} + | jq -rs --arg name "${dir##*/}" '
        INDEX(.way) as $by | [$by.landlock, $by.full | values] as $jailed
        | def pair(f): [$jailed[] | f | tostring] | if (unique | length) == 1 then .[0] else join(" / ") end;
          def ratio: "\(. * 100 | round + 100000)" | "\(.[1:-2] | tonumber).\(.[-2:])";
        [$name, (.[0].manager // "" | sub("-"; " ")), pair(.packages), pair(.denials), pair(.lines),
         pair(if .status != 0 then "not installed" else {true: "passes", false: "fails", null: "not run"}["\(.built)"] end),
         ($by.plain | if .status == 0 then "\(.seconds | if . < 10 then . * 10 | round / 10 else round end) s" elif . then "fails" else "not run" end),
         pair(if .status == 0 and $by.plain.status == 0 then .seconds / $by.plain.seconds | ratio else "" end)]
        | "| \(join(" | ")) |"'
done
