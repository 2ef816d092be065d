# Projects under Yarn's Plug'n'Play. Load common, managers and registry first.
#
#   pnp_project NAME [OPTION...]    as manager_project, for yarn-3 or yarn-4 with no settings at all
#   each_yarn COMMAND...            as each_manager, for Yarn 4; with MANAGERS=all, for Yarn 3 too
#   unplugged NAME                  prints the directory of that package

pnp_project() {
    manager_use "$1"
    package_make . project --manifest '{"private": true}' "${@:2}"
    touch .yarnrc.yml yarn.lock
}

each_yarn() {
    MANAGERS=$([[ ${MANAGERS:-} != all ]] || echo yarn-3; echo yarn-4) each_manager "$@"
}

unplugged() {
    echo "$PROJECT"/.yarn/unplugged/*/node_modules/"$1"
}
