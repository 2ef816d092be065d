# `stockade measure` and `corpus run` in a jail with only macOS's abilities. tests/slow/measure-untraced*.bats have the rest.
# shellcheck disable=SC2016,SC2034,SC2154  # the scripts expand their own variables; least reads RECORD; bats sets stderr
load ../support/common
load ../support/registry
load ../support/measure
load ../support/corpus

setup() {
    common_setup
    registry_start
    registry_use
    as_on_macos
}

teardown() {
    registry_stop
}

@test "a read is narrowed to its file with no trace or denial, and the record says what is not known" {
    registry_package reader --postinstall 'cat "$INIT_CWD/README.md"; cat "$INIT_CWD/tsconfig.json" >"$INIT_CWD/made"; true'
    measured reader@1.0.0
    least write.project 'read $project/tsconfig.json' 'write $project/made'
    has '.provenance | [.control == .tier, .lacks]' '[true,["bind","denials","tracing","substitutes","transparent-egress"]]'
    has '[.ignore, all(.cells[]; .moreDenied), (.notKnown | length)]' '[null,true,5]'
    contains "$stderr" 'not known in this jail: all that it was denied'
}

@test "gyp's files beside a package are no need" {
    registry_package api --file api.gyp '{}'
    registry_package @scope/addon --needs api --postinstall 'mkdir -p ../api && echo made >../api/api.target.mk'
    measured @scope/addon@1.0.0
    least '(nothing)'
}

@test "a runner on macOS takes its own rows, and its darwin records become the catalog's overlay" {
    registry_package cached --postinstall 'mkdir -p ~/Library/Caches/tool && echo 1 >~/Library/Caches/tool/bin'
    corpus add --os linux,macos cached@1.0.0
    "$REPO/build/tests/bin/corpus-darwin" run --no-screen
    same "$(row cached '[.os, .status]' | xargs)" '[linux,pending] [macos,done]'
    RECORD=$(<"records/runs/${PLATFORM/linux/darwin}/cached/1.0.0/results.json")
    least '(nothing)' 'cache Library/Caches/tool'
    corpus verify --signed --expect 1
    contains "$(corpus report --out -)" '<dt>lacks<dd>bind, denials'

    nub_record cached 1.0.0 linux-x64 '{"grant": {"network": true}}'
    same "$(corpus collate --out - | jq -cS '.packages.cached.default | [.network, .writePaths, .macos, .linux]')" \
        '[true,["Library/Caches/tool"],{"network":null},{"writePaths":null}]'
    edit queue.ndjson '.status = "claimed" | .run = "other"'
    corpus reconcile
    same "$(row cached .status | xargs)" 'claimed claimed'
}
