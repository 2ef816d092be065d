#!/usr/bin/env bash
# Unpacks this distribution's sources of the libraries in .cache/sources, for `make cross-macos` to compile.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ $1 == cross && ! -e .cache/sources/.complete ]] || exit 0

echo "Unpacking the sources of jansson, libsodium and libyaml in .cache/sources"
rm -rf .cache/sources
mkdir -p .cache/sources/apt/{parts,lists/partial}
cd .cache/sources
# apt gets lists of its own, so that the machine's settings stay as they are.
for list in /etc/apt/sources.list /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
    [[ ! -f $list ]] || sed -E 's/^(Types: )?deb( |$)/\1deb-src\2/' "$list" >"apt/parts/${list##*/}"
done
apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD/apt/parts"
    -o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
for library in jansson libsodium libyaml; do
    "${apt[@]}" source --download-only --only-source "$library" >/dev/null
    dpkg-source --extract --no-check "$library"_*.dsc "$library" >/dev/null
done
rm -r apt
touch .complete
