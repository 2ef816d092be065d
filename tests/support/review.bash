# For tests of `stockade review`.
#
#   commit              commits all of the working directory's repository, which it makes if there is none
#   reviewed STATUS [ARGUMENT...]    runs the review with --json, and sets $GAINS and $CALM to "KIND NAME[@VERSION]"
#                       items joined by ", "
#   locked ENTRY...     writes package.json and npm's lockfile. An entry is [HOLDER>]NAME@VERSION[ JSON]: the JSON is
#                       merged into the lockfile's entry, and its "spec" is what is asked for
#   policy JSON         writes stockade.json with these members
# shellcheck disable=SC2154,SC2034  # bats sets output; the tests read GAINS and CALM

commit() {
    git rev-parse --git-dir >/dev/null 2>&1 || { git init -q && echo node_modules >>.git/info/exclude; }
    git add -A
    git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m change
}

reviewed() {
    run "-$1" --separate-stderr stockade review --json "${@:2}" || { echo "$stderr" && return 1; }
    { read -r GAINS && read -r CALM; } < <(jq -r '.gains, .calm
        | map("\(.kind) \(.name)\(if .version then "@\(.version)" else "" end)") | join(", ")' <<<"$output")
}

locked() {
    local both
    both=$(jq -nc '[$ARGS.positional[]
            | capture("^((?<holder>[^ >]+)>)?(?<at>[^ @]+)@(?<version>[^ ]+) ?(?<more>.*)$"; "p")
            | .more |= (if . == "" then {} else fromjson end) | .name = (.more.name // .at)] as $all
        | def asks($holder): [$all[] | select(.holder == $holder) | {(.at): (.more.spec // .version)}] | add // {};
        {dependencies: asks(null)},
        {lockfileVersion: 3, packages: ($all | map({
            ("\(if .holder then "node_modules/\(.holder)/" else "" end)node_modules/\(.at)"): ({
                version, dependencies: (if .holder then {} else asks(.at) end), integrity: "sha512-\(.name)\(.version)",
                resolved: "https://registry.npmjs.org/\(.name)/-/\(.name)-\(.version).tgz"} + .more | del(.spec))})
            | add // {})}' --args "$@")
    echo "${both%$'\n'*}" >package.json
    echo "${both#*$'\n'}" >package-lock.json
}

policy() {
    echo "{\"version\": 1${1:+, $1}}" >stockade.json
}
