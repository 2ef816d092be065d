#!/usr/bin/env bats
# The packages that `make dist` leaves, and a release of them.
# shellcheck disable=SC2016  # the stand-in's own shell expands it
# shellcheck disable=SC2030,SC2031  # each test has its own variables

setup() {
    load ../support/common
    load ../support/registry
    load ../support/dist
    common_setup
    registry_start
    registry_use
    DIST=$REPO/build/dist VERSION=$(<"$REPO/VERSION")
    STATIC=$DIST/stockade-$VERSION-linux-$(uname -m)
    DEB=$DIST/stockade_${VERSION}_$(dpkg --print-architecture).deb
}

teardown() {
    registry_stop
}

@test "the main job runs from the .deb" {
    dpkg-deb --extract "$DEB" "$TMPDIR/root"
    main_job "$TMPDIR/root/usr/bin/stockade"
    contains "$(dpkg-deb --field "$DEB" Depends)" libsodium
    ls "$TMPDIR"/root/usr/share/{man/man1/stockade.1.gz,man/man5/stockade.json.5.gz,zsh/vendor-completions/_stockade}
}

@test "the .deb enables its AppArmor profile only where AppArmor can read it" {
    export DPKG_ROOT=$TMPDIR/root
    dpkg-deb --control "$DEB" control
    mkdir -p "$DPKG_ROOT/etc/apparmor.d/abi"
    control/postinst configure
    [[ ! -L $DPKG_ROOT/etc/apparmor.d/stockade ]]
    touch "$DPKG_ROOT/etc/apparmor.d/abi/4.0"
    control/postinst configure
    contains "$(dpkg-deb --fsys-tarfile "$DEB" | tar -xO ".$(readlink "$DPKG_ROOT/etc/apparmor.d/stockade")")" userns,
    control/prerm remove
    [[ ! -L $DPKG_ROOT/etc/apparmor.d/stockade ]]
}

@test "the main job runs from the npm tarball, which is static and has no scripts" {
    npm install --silent --global --prefix "$TMPDIR/global" "$DIST/stockade-$VERSION.tgz"
    same "$(jq -c '[.version, .scripts]' "$TMPDIR/global/lib/node_modules/stockade/package.json")" "[\"$VERSION\",null]"
    main_job "$TMPDIR/global/bin/stockade"
    cmp "$TMPDIR/global/bin/stockade" "$STATIC"
    lacks "$(readelf --program-headers "$STATIC")" INTERP
}

@test "shims that the npm package made are native, and keep their names through its upgrade" {
    local plain shims
    plain=$(npm --version) PATH=$TMPDIR/global/bin:$PATH
    npm install --silent --global --prefix "$TMPDIR/global" "$DIST/stockade-$VERSION.tgz"
    shims=$(command stockade shims install --json | jq -r .directory)
    cmp "$shims/npm" "$STATIC"
    install -m 755 "$REPO/packaging/npm/launcher.sh" "$TMPDIR/global/lib/node_modules/stockade/bin/stockade"
    same "$(PATH=$shims:$PATH npm --version)" "$plain"
    cmp "$TMPDIR/global/bin/stockade" "$STATIC"
}

# What the release workflow's builds leave. The other targets' files are this one's, relabelled.
built_for_all() {
    mkdir release
    local row machine elf debian
    for row in 'x86_64 \x3e amd64' 'aarch64 \xb7 arm64'; do
        read -r machine elf debian <<<"$row"
        install -m 644 "$STATIC" "release/stockade-$VERSION-linux-$machine"
        printf %b "$elf" | dd of="release/stockade-$VERSION-linux-$machine" bs=1 seek=18 conv=notrunc status=none
        cp "$DEB" "release/stockade_${VERSION}_$debian.deb"
    done
    printf '\xcf\xfa\xed\xfe\x07\0\0\x01' >"release/stockade-$VERSION-darwin-x86_64"
    printf '\xcf\xfa\xed\xfe\x0c\0\0\x01' >"release/stockade-$VERSION-darwin-arm64"
}

@test "a release has checksums of seven files, and one npm package whose bin picks the machine's program" {
    built_for_all
    GITHUB_SERVER_URL=https://forge.test GITHUB_REPOSITORY=o/r "$REPO/packaging/release/assemble.sh" release
    same "$(cd release && sha256sum --check --strict SHA256SUMS | grep -c OK)" 7
    npm install --silent --global --prefix "$TMPDIR/global" "./release/stockade-$VERSION.tgz"
    local package=$TMPDIR/global/lib/node_modules/stockade target
    same "$(jq -c '[.os, .cpu, .scripts, .repository.url]' "$package/package.json")" \
        '[["linux","darwin"],["x64","arm64"],null,"git+https://forge.test/o/r.git"]'

    # Where it cannot replace itself, and behind a wrapper, it stays a launcher.
    same "$(sh "$package/bin/stockade" --version)" "stockade $VERSION"
    if ((EUID)); then
        chmod a-w "$package/bin"
        same "$("$TMPDIR/global/bin/stockade" --version 2>&1)" "stockade $VERSION"
        chmod u+w "$package/bin"
    fi
    cmp "$package/bin/stockade" "$REPO/packaging/npm/launcher.sh"

    mkdir fake
    printf '%s\n' '#!/bin/sh' 'case $1 in -s) echo "${TARGET%-*}" ;; -m) echo "${TARGET##*-}" ;; esac' >fake/uname
    chmod +x fake/uname
    TARGET=Linux-riscv64 PATH=$PWD/fake:$PATH run -4 "$TMPDIR/global/bin/stockade"
    contains "$output" 'no program for riscv64'
    for target in Linux-{x86_64,aarch64} Darwin-{x86_64,arm64}; do
        install -m 755 "$REPO/packaging/npm/launcher.sh" "$package/bin/stockade"
        TARGET=$target PATH=$PWD/fake:$PATH "$TMPDIR/global/bin/stockade" --version || true
        cmp "$TMPDIR/global/bin/stockade" "release/stockade-$VERSION-${target,}"
    done
}

@test "a release goes ahead without a Mac's program whose build failed, and says so" {
    built_for_all
    rm release/*-darwin-*
    run -0 "$REPO/packaging/release/assemble.sh" release
    contains "$output" '::warning::This release has no program for darwin-arm64.'
    same "$(cd release && sha256sum --check --strict SHA256SUMS | grep -c OK)" 5
    same "$(tar -xzOf "release/stockade-$VERSION.tgz" package/package.json | jq -c .os)" '["linux"]'
}

@test "Windows is refused by npm, by the package's launcher and by the action" {
    echo 'Object.defineProperty(process, "platform", {value: "win32"})' >windows.cjs
    run -1 node -r path -r os -r ./windows.cjs -e 'require(process.argv[1]).checkPlatform(JSON.parse(process.argv[2]))' \
        "$REPO/.cache/tools/node_modules/npm-11/node_modules/npm-install-checks" \
        "$(tar -xzOf "$DIST/stockade-$VERSION.tgz" package/package.json)"
    contains "$output" EBADPLATFORM
    mkdir fake
    printf '%s\n' '#!/bin/sh' 'echo MINGW64_NT-10.0' >fake/uname
    chmod +x fake/uname
    PATH=$PWD/fake:$PATH run -4 sh "$REPO/packaging/npm/launcher.sh"
    contains "$output" 'there is no jail for mingw64'
    RUNNER_TEMP=$TMPDIR PATH=$PWD/fake:$PATH run -1 "$REPO/packaging/action/setup.sh"
    contains "$output" 'There is no jail for mingw64'
}

@test "a release is refused for a wrong tag, a missing or stray file, or the wrong processor's program" {
    "$REPO/packaging/release/check-tag.sh" "v$VERSION"
    run -1 "$REPO/packaging/release/check-tag.sh" "v$VERSION.1"
    contains "$output" "VERSION has $VERSION"
    built_for_all
    touch release/notes
    run -1 "$REPO/packaging/release/assemble.sh" release
    contains "$output" 'notes is no part of a release'
    cp "release/stockade-$VERSION-darwin-"{x86_64,arm64}
    run -1 "$REPO/packaging/release/assemble.sh" release
    contains "$output" 'is no program for darwin-arm64'
    cp "release/stockade-$VERSION-linux-"{x86_64,aarch64}
    run -1 "$REPO/packaging/release/assemble.sh" release
    contains "$output" 'is no program for linux-aarch64'
    rm release/*_arm64.deb
    run -1 "$REPO/packaging/release/assemble.sh" release
    contains "$output" '_arm64.deb is missing'
    [[ ! -e release/SHA256SUMS ]]
}

@test "the static binary resolves and relays a granted host" {
    echo '127.0.0.1 static.test' >>"$TEST_HOSTS"
    registry_package a
    run -0 "$STATIC" run --host "static.test:${REGISTRY_URL##*:}" -- \
        curl -sS "http://static.test:${REGISTRY_URL##*:}/a"
    contains "$output" '"versions"'
}
