#!/usr/bin/env bats
# Each fault at every point of a corpus slice. No fault may become a finding about the package.
load ../support/common
load ../support/project
load ../support/faults
export BATS_TEST_TIMEOUT=3600

# The package manager is a stand-in that copies a tree. The corpus is the working directory, with one row.
setup() {
    common_setup
    local tree=$BATS_TEST_TMPDIR/tree
    # shellcheck disable=SC2016  # the script's shell expands it
    PROJECT=$tree project_package a --postinstall 'echo made >"$INIT_CWD/made"'
    PROJECT=$tree project_write
    mkdir "$BATS_TEST_TMPDIR/bin"
    printf '#!/bin/sh\ncp -R "%s/node_modules" "%s/package-lock.json" .\n' "$tree" "$tree" >"$BATS_TEST_TMPDIR/bin/npm"
    chmod +x "$BATS_TEST_TMPDIR/bin/npm"
    PATH=$BATS_TEST_TMPDIR/bin:$PATH
    stockade corpus add --os linux a@1.0.0
}

finding() {
    jq -c '[.verdict, .grant]' records/runs/*/a/1.0.0/results.json
}

check_slice() {
    local said
    said=$({ stockade corpus reclaim 0 && stockade corpus run --no-screen &&
        stockade corpus verify --signed --expect 1; } 2>&1) || echo "the next run failed: $said"
    [[ $(finding) == "$FINDING" ]] || echo "the finding is $(finding)"
    [[ ! -d .git ]] || git diff --stat "$(git -C "$HOME/remote.git" rev-parse main)"
    # With no row left, that run measured nothing, and so cleared nothing.
    if [[ -n $(leftovers) ]]; then
        rm -r records queue.ndjson
        said=$({ stockade corpus add --os linux a@1.0.0 && stockade corpus run --local --no-screen; } 2>&1) ||
            echo "the next measurement failed: $said"
    fi
    leftovers
    check_journals
}

every() {
    local fault status=0
    faults_keep
    stockade corpus run --no-screen
    FINDING=$(finding)
    contains "$FINDING" 'project/made'
    for fault; do
        sweep check_slice "$fault" 1 "$STOCKADE" corpus run --no-screen || status=1
    done
    return "$status"
}

@test "a slice: all its processes are killed" { every kill-all; }
@test "a slice: an I/O error" { every EIO; }
@test "a slice: the disk fills" { every ENOSPC; }

@test "a slice of a shared corpus, at the points that only it has" {
    git init -q --bare -b main "$HOME/remote.git"
    git init -q -b main .
    git add -A
    git -c user.name=test -c user.email=test@example.test commit -qm Start
    git remote add origin "$HOME/remote.git"
    git push -qu origin main
    POINTS="$PROJECT/.git/|memfd" every kill-all kill-first EIO ENOSPC
}
