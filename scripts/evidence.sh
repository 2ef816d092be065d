#!/usr/bin/env bash
# Runs the lifecycle cases on one binary, and leaves OUT/bundle and OUT/key.pub. See docs/evidence.md.
#
#   scripts/evidence.sh --binary FILE --out DIR [--sha256 HASH] [--case LIST] [--tier LIST]
set -euo pipefail

# Each test of these is named "case N: ...", and uses tests/support/lifecycle.bash.
suites=(tests/e2e/lifecycle.bats tests/e2e/agent-lifecycle.bats)

die() {
    echo "evidence: $*" >&2
    exit 1
}

binary='' out='' expected='' cases='' tiers=landlock,full
while (($# >= 2)); do
    case $1 in
    --binary) binary=$2 ;;
    --out) out=$2 ;;
    --sha256) expected=${2,,} ;;
    --case) cases=$2 ;;
    --tier) tiers=${2// /,} ;;
    *) break ;;
    esac
    shift 2
done
[[ $# == 0 && -n $binary && -n $out ]] || die "usage: $0 --binary FILE --out DIR [--sha256 HASH] [--case LIST] [--tier LIST]"
[[ $cases =~ ^[0-9,]*$ ]] || die "--case takes numbers, such as 2,3"
out=$(realpath -m "$out")

# The private key stays in here, and goes with it. The cases run a copy, so the bytes are those that were hashed.
EVIDENCE=$(mktemp -d /tmp/stockade-evidence.XXXXXX)
export EVIDENCE
trap 'rm -rf "$EVIDENCE"' EXIT
mkdir -p "$EVIDENCE"/{bin,apart,state/stockade/runs}
cp "$binary" "$EVIDENCE/bin/stockade"
actual=$(sha256sum <"$EVIDENCE/bin/stockade" | cut -c-64)
[[ -z $expected || $actual == "$expected" ]] || die "$binary has the SHA-256 $actual, not $expected"
home=$(dirname "$(realpath "$binary")")
helper=$home/stockade-agent
[[ -e $helper ]] || helper=$home/../libexec/stockade/stockade-agent
cp "$helper" "$EVIDENCE/bin/" || die "$binary has no stockade-agent beside it or in ../libexec/stockade"
helper_hash=$(sha256sum <"$EVIDENCE/bin/stockade-agent" | cut -c-64)

stockade() {
    XDG_STATE_HOME=$EVIDENCE/state "$EVIDENCE/bin/stockade" "$@"
}

cd "$(dirname "$0")/.."
stockade key >"$EVIDENCE/key.pub"
user=root
((EUID == 0)) || user=ordinary
tests/run.sh --tier "$tiers" --user "$user" ${cases:+--filter "^case (${cases//,/|}):"} "${suites[@]}" ||
    die "a case failed, or none was chosen: no bundle was written"

shopt -s nullglob
for verdict in "$EVIDENCE"/apart/*.verdict; do
    found=$(stockade verify "${verdict%.*}" --key "${verdict%.*}.pub" --json 2>/dev/null | jq -r .verdict) || true
    [[ $found == "$(<"$verdict")" ]] || die "$(basename "${verdict%.*}") is $found, and should be $(<"$verdict")"
done

jq -s --arg sha256 "$actual" --arg agentSha256 "$helper_hash" \
    --arg kernel "$(uname -srm)" --argjson all "$(cat "${suites[@]}" | grep -c '^@test')" '
    {version: 1, binary: {$sha256, $agentSha256}, $kernel, whole: (length == 2 * $all),
     counts: ({cases: length} + reduce (.[] | to_entries[] | select(.value | type == "number")) as $count
         ({}; .[$count.key] += $count.value)),
     cases: sort_by(.tier, .name)}' "$EVIDENCE/cases.jsonl" >"$EVIDENCE/report.json"

# The report is also a run's input, so that a bundle has a complete run whichever cases were chosen.
(cd "$EVIDENCE" && stockade run --tier "${tiers%%,*}" --id report --input report.json -- true)
mapfile -t ids < <(stockade runs list --json | jq -r '.runs[].id')
stockade runs export "${ids[@]}" --attach "$EVIDENCE/report.json" --attach "$EVIDENCE/apart" \
    --out "$EVIDENCE/bundle" >/dev/null 2>&1 || die "the runs cannot be exported"
if grep -rlF -e 'PRIVATE KEY' "$EVIDENCE/bundle"; then
    die "the bundle holds a private key"
fi

[[ ! -e $out/bundle || -e $out/bundle/attachments/report.json ]] || die "$out/bundle is not from an earlier run"
rm -rf "$out/bundle"
mkdir -p "$out"
mv "$EVIDENCE/bundle" "$EVIDENCE/key.pub" "$out/"
stockade verify "$out/bundle" --key "$out/key.pub"
jq -r '(.counts | to_entries | map("\(.value) \(.key)") | join(", "))' "$EVIDENCE/report.json"
echo "To check it again: stockade verify $out/bundle --key $out/key.pub"
