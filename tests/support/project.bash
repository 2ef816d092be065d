# Installed trees of made-up packages, as `npm install --ignore-scripts` leaves them, made without npm.
#
#   project_package a --postinstall 'echo built >out' --needs b
#   project_package b@2.0.0 --indirect --bin tool=cli.sh --file cli.sh '#!/bin/sh'
#   project_write
#
# project_package NAME[@VERSION] [OPTION...] adds a dependency of the project. The version defaults to 1.0.0.
#   --preinstall, --install, --postinstall, --prepare COMMAND
#   --needs NAME[=SPEC], --needs-optional NAME[=SPEC], --needs-peer NAME[=SPEC]
#   --file PATH TEXT     a file of the package; one that starts with #! is executable
#   --bin NAME=PATH      linked in .bin if the file is there
#   --optional, --dev    how the project needs it
#   --indirect           the project does not depend on it itself
#   --under LOCATION     nested in another package: "a", or "a/node_modules/b". That one --needs it
#   --bundled            with --under: it came in that package's tarball
#   --as ALIAS           installed as "ALIAS": "npm:NAME@VERSION"
#   --from SPEC          from a URL, a file: tarball or git, not from the registry
#   --link DIR           a file: directory, relative to the project
#   --workspace DIR      a workspace
#   --manifest JSON      merged into its package.json
#   --lock JSON          merged into its lockfile entry; null removes a field
# project_write [JSON] writes package.json (with JSON merged in) and both lockfiles. It may be called again
# after more packages are added. Everything goes in $PROJECT.

project_package() {
    local name=$1 version=1.0.0 alias='' under='' dir='' from='' kind=registry group=dependencies
    local manifest='{}' lock='{}' fields=() files=() bins=()
    [[ ${name:1} != *@* ]] || version=${name##*@} name=${name%@*}
    shift
    while (($#)); do
        case $1 in
        --preinstall | --install | --postinstall | --prepare) fields+=(scripts "${1#--}" "$2") && shift ;;
        --needs) _project_need dependencies "$2" && shift ;;
        --needs-optional) _project_need optionalDependencies "$2" && shift ;;
        --needs-peer) _project_need peerDependencies "$2" && shift ;;
        --file) files+=("$2" "$3") && shift 2 ;;
        --bin) fields+=(bin "${2%%=*}" "${2#*=}") && bins+=("$2") && shift ;;
        --optional) group=optionalDependencies && fields+=(flags optional '') ;;
        --dev) group=devDependencies && fields+=(flags dev '') ;;
        --indirect) fields+=(flags indirect '') ;;
        --under) under=node_modules/$2/ && fields+=(flags indirect '') && shift ;;
        --bundled) kind=bundled ;;
        --as) alias=$2 && shift ;;
        --from) kind=from from=$2 && shift ;;
        --link | --workspace) kind=${1#--} dir=$2 && shift ;;
        --manifest) manifest=$2 && shift ;;
        --lock) lock=$2 && shift ;;
        *) echo "project_package: unknown option $1" >&2 && return 1 ;;
        esac
        shift
    done
    local place=${under}node_modules/${alias:-$name}
    local home=$PROJECT/${dir:-$place}
    mkdir -p "$home" "$PROJECT/${place%/*}"
    [[ -z $dir ]] || ln -sfnr "$home" "$PROJECT/$place"
    _project_files "$home" "${files[@]}"
    _project_bins "$PROJECT/${under}node_modules" "${alias:-$name}" "${bins[@]}"
    printf '%s\0' "$name" "$version" "${alias:-$name}" "$place" "$kind" "$dir$from" "$group" "$manifest" "$lock" \
        "${fields[@]}" $'\1' >>"$PROJECT.packages"
}

project_write() {
    local path text
    mkdir -p "$PROJECT/node_modules"
    : >>"$PROJECT.packages"
    # shellcheck disable=SC2094  # the output is another file
    tr '\0' '\2' <"$PROJECT.packages" |
        jq -Rrs --argjson root "${1:-"{}"}" -f "${BASH_SOURCE[0]%/*}/project.jq" >"$PROJECT.files" || return
    while read -r path && read -r text; do
        # A package keeps its package.json, which its scripts may have changed.
        [[ $path == */package.json && -e $PROJECT/$path ]] || printf '%s\n' "$text" >"$PROJECT/$path"
    done <"$PROJECT.files"
    rm "$PROJECT.files"
}

_project_need() {
    local spec='*'
    [[ $2 != *=* ]] || spec=${2#*=}
    fields+=("$1" "${2%%=*}" "$spec")
}

_project_files() {
    local home=$1
    shift
    while (($#)); do
        [[ $1 != */* ]] || mkdir -p "$home/${1%/*}"
        printf '%s\n' "$2" >"$home/$1"
        [[ $2 != '#!'* ]] || chmod +x "$home/$1"
        shift 2
    done
}

_project_bins() {
    local modules=$1 alias=$2 bin
    shift 2
    for bin; do
        [[ -e $modules/$alias/${bin#*=} ]] || continue
        mkdir -p "$modules/.bin"
        ln -sfn "../$alias/${bin#*=}" "$modules/.bin/${bin%%=*}"
    done
}
