#!/usr/bin/env bash
# pack.sh VERSION DIR SYSTEM-MACHINE...: makes DIR/stockade-VERSION.tgz of the static binaries in DIR. It has no scripts.
set -euo pipefail
here=$(dirname "$0") version=$1 out=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# What the first 20 bytes of each target's program match: ELF and Mach-O both name the processor there.
declare -A starts=([linux-x86_64]='7f454c46*3e00' [linux-aarch64]='7f454c46*b700'
    [darwin-x86_64]='cffaedfe07000001*' [darwin-arm64]='cffaedfe0c000001*')

for target; do
    binary=$out/stockade-$version-$target
    # shellcheck disable=SC2053  # it is a pattern
    if [[ $(od -An -N20 -tx1 "$binary" | tr -d ' \n') != ${starts[$target]} ]]; then
        echo "$binary is no program for $target" >&2
        exit 1
    fi
    install -D -m 755 "$binary" "$work/package/bin/stockade-$target"
done

as_list() {
    printf '"%s"\n' "$@" | sed 's/x86_64/x64/; s/aarch64/arm64/' | awk '!seen[$0]++' | paste -sd,
}
systems=$(as_list "${@%-*}") cpus=$(as_list "${@#*-}")
install -m 755 "$here/launcher.sh" "$work/package/bin/stockade"
install -m 644 -t "$work/package" "$here"/../../{README.md,LICENSE}
install -D -m 644 -t "$work/package/schemas" "$here"/../../schemas/*.json
for library in libc6 libjansson-dev libsodium-dev libyaml-dev; do
    install -D -m 644 "/usr/share/doc/$library/copyright" "$work/package/licenses/${library%-dev}"
done
# The registry takes provenance only from the repository that the package names.
repository=/@REPOSITORY@/d
[[ -z ${GITHUB_REPOSITORY:-} ]] || repository="s#@REPOSITORY@#$GITHUB_SERVER_URL/$GITHUB_REPOSITORY#"
sed "s/@VERSION@/$version/; s/@SYSTEMS@/$systems/; s/@CPUS@/$cpus/; $repository" "$here/package.json.in" \
    >"$work/package/package.json"
tar -C "$work" --sort=name --owner=0 --group=0 --mtime=@0 -czf "$out/stockade-$version.tgz" package
echo "$out/stockade-$version.tgz"
