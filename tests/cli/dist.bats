#!/usr/bin/env bats
# The packages that `make dist` leaves.

setup() {
    load ../support/common
    load ../support/registry
    load ../support/dist
    common_setup
    registry_start
    registry_use
    DIST=$REPO/build/dist VERSION=$(<"$REPO/VERSION")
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
    lacks "$(readelf --program-headers "$TMPDIR/global/bin/stockade")" INTERP
    main_job "$TMPDIR/global/bin/stockade"
}

@test "the static binary resolves and relays a granted host" {
    echo '127.0.0.1 static.test' >>"$TEST_HOSTS"
    registry_package a
    run -0 "$DIST/stockade-$VERSION-linux-$(uname -m)" run --host "static.test:${REGISTRY_URL##*:}" -- \
        curl -sS "http://static.test:${REGISTRY_URL##*:}/a"
    contains "$output" '"versions"'
}
