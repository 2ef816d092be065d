# Compares what `stockade install` leaves, in the project and in the home, with what the plain manager leaves.
#
#   compare_with_plain PLAIN OURS    two functions. Each starts from the files that are in the working directory and
#                                    in $HOME now, at those same paths. tests/real/noise.txt has what may differ

# Each entry's type, mode, and target or hash.
_compare_listing() {
    (cd "$2" && find . -mindepth 1 -printf "$1/%P\t%y %m %l\n" &&
        find . -type f -exec md5sum -z {} + | sed -zE "s|^(\w+)  \./(.*)|$1/\2\t\1|" | tr '\0' '\n')
}

# husky's hooks say when they were made.
_compare_both() {
    [[ ! -e .git/hooks/husky.sh ]] || sed -i '/^#   At: /d' .git/hooks/*
    { _compare_listing . "$PWD" && _compare_listing '~' "$HOME"; } | LC_ALL=C sort >"$1"
}

compare_with_plain() {
    local work project=$PWD differences
    work=$(mktemp -d "$BATS_TEST_TMPDIR/compare.XXXXXX")
    cp -a "$project" "$work/project" && cp -a "$HOME" "$work/home"
    # The manager is spared the download of Node's headers.
    npm_config_nodedir=$(node -p 'path.resolve(process.execPath, "../..")') "$1"
    _compare_both "$work/plain"
    cd / && rm -rf "$project" "$HOME" && mv "$work/project" "$project" && mv "$work/home" "$HOME" && cd "$project" || return
    "$2"
    _compare_both "$work/ours"
    sed $'/^#/d; /^$/d; s/.*/^[<>] (&)\t/' "$REPO/tests/real/noise.txt" >"$work/noise"
    differences=$(diff "$work/plain" "$work/ours" | grep '^[<>]' | grep -vEf "$work/noise" || true)
    (($(wc -l <"$work/plain") > 20)) || fail 'the plain manager left next to nothing'
    [[ -z $differences ]] || fail '< the plain manager, > Stockade' "$(head -n 60 <<<"$differences")"
}
