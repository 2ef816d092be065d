# Real starters as a new user would try them. `make starters` runs this file.
load ../../support/common
load ../../support/starters

setup() {
    common_setup
}

# passes ARGUMENT...: npm succeeds under `exec`, and Stockade has nothing to report.
passes() {
    run -0 stockade exec -- npm "$@"
    lacks "$output" 'stockade: '
}

# works NAME PAGE: PAGE is a file that the build makes.
works() {
    starter_project "$1"
    stockade install --strict
    passes run build
    grep -q '<html' "$2"
    NO_COLOR=1 passes test
    grep -E 'Tests +[1-9][0-9]* passed' <<<"$output"
}

@test "the Vite starter installs, builds and tests" {
    works vite dist/index.html
}

@test "the Next.js starter installs, builds and tests" {
    works next .next/server/app/index.html
}

@test "the Angular starter installs, builds and tests" {
    works angular dist/app/browser/index.html
}
