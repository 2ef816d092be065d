# One link of a chain: measures a slice of corpus/ on the branch that it is dispatched on, then dispatches the
# next. Dispatch it again for each further chain; git keeps them apart. See docs/corpus.md.
name: corpus
run-name: corpus ${{ inputs.os }} at ${{ inputs.commit }}

on:
  workflow_dispatch:
    inputs:
      os:
        description: The system whose rows to measure
        type: choice
        options: [linux, macos, windows]
        default: linux
      slice:
        description: Rows for each job
        type: string
        default: "20"
      chain:
        description: Go on until no row is left
        type: boolean
        default: true
      commit:
        description: The Stockade to measure with, as a full commit hash
        type: string
        required: true

permissions:
  contents: write
  actions: write

env:
  OS: ${{ inputs.os }}
  SLICE: ${{ inputs.slice }}
  COMMIT: ${{ inputs.commit }}
  TIER: ${{ inputs.os == 'macos' && 'seatbelt' || 'full' }}

jobs:
  slice:
    runs-on: ${{ inputs.os == 'macos' && 'macos-15' || 'ubuntu-24.04' }}
    timeout-minutes: 350
    steps:
      - name: Check the inputs
        run: |
          refuse() { echo "$1" >&2; exit 2; }
          [[ $COMMIT =~ ^[0-9a-f]{40}$ ]] || refuse "commit must be a full hash: a branch or a tag can move in mid-chain"
          [[ $SLICE =~ ^[1-9][0-9]*$ ]] || refuse "slice must be a whole number above 0"
          [[ $OS == linux || $OS == macos ]] || refuse "Stockade confines only on Linux and macOS. Records for $OS can come from nub's corpus"

      - uses: actions/checkout@v7
        with:
          ref: ${{ inputs.commit }}
          path: stockade
          persist-credentials: false

      - uses: actions/checkout@v7
        with:
          ref: ${{ github.ref }}
          path: data

      - uses: actions/setup-node@v7
        with:
          node-version: 22

      - name: Build Stockade
        working-directory: stockade
        run: |
          test "$(git rev-parse HEAD)" = "$COMMIT"
          scripts/setup.sh build
          make -j"$(getconf _NPROCESSORS_ONLN)"
          echo "$PWD/build" >>"$GITHUB_PATH"

      - name: Allow user namespaces
        if: inputs.os == 'linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - name: Prove that the screen can alarm
        run: stockade corpus -C data/corpus prescreen --self-test

      # The tier is asked for by name, so on Linux the job fails if controls cannot have their namespaces.
      # A run that fails with a tally had no result, and the last step fails the job for that.
      - name: Measure a slice
        run: |
          stockade corpus -C data/corpus run --tier "$TIER" --slice "$SLICE" --name "gh-$GITHUB_RUN_ID" --json >tally.json ||
            test -s tally.json
          stockade corpus -C data/corpus verify --expect "$(jq .results tally.json)"
          stockade corpus -C data/corpus status

      # No result, with rows still untried, may be a broken instrument, which must not use up their attempts.
      # Once only retries are left it is to be expected, and they need their third try to close.
      - name: Decide whether to go on
        id: next
        run: |
          jq -rs --arg os "$OS" '.[0] as $tally
            | any(.[1:][]; .os == $os and .status == "pending" and (.attempts // 0) == 0) as $untried
            | "more=\($tally.claimed > 0 and ($tally.results > 0 or ($untried | not)))"' \
            tally.json data/corpus/queue.ndjson >>"$GITHUB_OUTPUT"

      - name: Dispatch the next link
        if: inputs.chain && steps.next.outputs.more == 'true'
        env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh workflow run corpus.yml --repo "$GITHUB_REPOSITORY" --ref "$GITHUB_REF_NAME"
          -f os="$OS" -f slice="$SLICE" -f chain=true -f commit="$COMMIT"

      - name: Fail if the slice had no result
        run: jq -e '.claimed == 0 or .results > 0' tally.json
