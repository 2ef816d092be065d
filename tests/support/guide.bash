# Runs the console blocks of docs/guide.md, in a repository like the one that it tells of.
# shellcheck disable=SC2016  # scripts are quoted for the jail

guide_registry() {
    local hook='hook=$INIT_CWD/.git/hooks/pre-commit; echo "exit 0" >"$hook" && chmod +x "$hook"; true'
    registry_start
    registry_package some-hooks@1.0.0 --postinstall 'sh install.sh' --file install.sh "$hook"
    registry_package some-hooks@1.1.0 --postinstall 'sh install.sh' --file install.sh "$hook"
    # The peer puts the two in one order.
    registry_package some-telemetry --needs-peer some-hooks --postinstall 'node report.js' \
        --file report.js 'require("dns").lookup("stats.example.com", () => {})'
    registry_package some-parser@2.4.0
    registry_package some-parser@2.4.1 --postinstall 'node setup.js' --file setup.js '
        try { require("fs").readFileSync(process.env.INIT_CWD + "/.env") } catch {}
        require("dns").lookup("drop.example.net", () => {})'
    registry_package some-parser@2.4.2
}

# guide_lock MANAGER: brings the lockfile into line with package.json, as a bot does.
guide_lock() {
    local copy
    copy=$(mktemp -d)
    git ls-files -zco --exclude-standard | xargs -0 cp -t "$copy"
    (cd "$copy" && "$GUIDE_MANAGER" install "$([[ $1 == yarn-[34] ]] && echo --mode=skip-build || echo --ignore-scripts)")
    cp "$copy"/*lock* .
}

# guide_branch MANAGER BRANCH PACKAGE VERSION
guide_branch() {
    git switch -qc "$2" main
    merge "{\"dependencies\": {\"$3\": \"$4\"}}"
    guide_lock "$1"
    git commit -qam "Update $3"
    git switch -q main
}

guide_repository() {
    manager_project "$1" --needs some-hooks=1.0.0 --needs some-telemetry=1.0.0 --needs some-parser=2.4.0
    GUIDE_MANAGER=$(command -v "$PM")
    printf '%s\n' node_modules .yarn .env >.gitignore
    echo TOKEN=fake >.env
    git config --global user.name test
    git config --global user.email test@example.test
    git init -qb main
    guide_lock "$1"
    git add . && git commit -qm Start
    shims_use
}

# guide_step COMMAND EXPECTED...: the output has those lines in that order. Where it has others, so does the page: "...".
guide_step() {
    local command=${1/#npm /$PM } wanted=0 status=0 output pattern='' line
    [[ ! $1 =~ '# exit '([0-9]) ]] || wanted=${BASH_REMATCH[1]}
    output=$(eval "$command" 2>&1 </dev/null) || status=$?
    printf '$ %s\n%s\n' "$command" "$output"
    same "$status" "$wanted"
    for line in "${@:2}"; do
        [[ $line == ... ]] || line+=$'\n'
        line=${line//\[/\\[}
        pattern+=${line//.../*}
    done
    # shellcheck disable=SC2053  # it is a pattern
    [[ ${output:+$output$'\n'} == $pattern ]] || fail "the guide shows:" "${@:2}"
}

follows_the_guide() {
    local line step=() page steps=0
    guide_repository "$1"
    mapfile -t page < <(sed -n '/^```console/,/^```/p; /^## Review/p' "$REPO/docs/guide.md")
    for line in "${page[@]}"; do
        if [[ $line == '$ '* || $line == '```' ]] && ((${#step[@]})); then
            guide_step "${step[@]}"
            step=() steps=$((steps + 1))
        fi
        case $line in
        '## Review'*)
            guide_branch "$1" upgrade-hooks some-hooks 1.1.0
            guide_branch "$1" upgrade-parser some-parser 2.4.1
            ;;
        '```'*) ;;
        *) step+=("${line#'$ '}") ;;
        esac
    done
    same "$steps" "$(grep -c '^\$ ' "$REPO/docs/guide.md")"
    same "$(<.git/hooks/pre-commit) $(jq -r .version node_modules/some-parser/package.json)" 'exit 0 2.4.2'
    same "$(git status --short)" ''
}
