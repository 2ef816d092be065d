name: Stockade install
description: >-
  Installs a project's locked dependencies with each install script jailed, and keeps the signed evidence. Later steps'
  npm, npx, pnpm, yarn and bun go through Stockade too. Put it after setup-node, and any other step that adds one to PATH.

inputs:
  release:
    description: The tag of a release to download and verify, such as v1.2.3. Without one, Stockade is built from source.
    default: ''
  token:
    description: The token with which `gh` downloads and verifies that release, and git fetches a pull request's base.
    default: ${{ github.token }}
  install:
    description: With `false`, Stockade and its shims are only set up, and nothing is reviewed unless `review` is `fail`.
    default: 'true'
  review:
    description: >-
      On a pull request, `report` puts what it gains in the job's summary. `fail` also fails the job, before the install,
      on a gain or if it cannot be reviewed. `off` does neither.
    default: report
  working-directory:
    description: The project's directory.
    default: .
  arguments:
    description: More flags for `stockade install --frozen --strict`, with spaces or line breaks between. On macOS there is no `--strict`.
    default: ''
  signing-key:
    description: An Ed25519 private key, from a secret. Without one, the run is signed with a key made for this job.
    default: ''
  artifact-name:
    description: The name of the evidence bundle. Each job of a workflow needs its own.
    default: stockade-evidence-${{ github.job }}-${{ strategy.job-index }}

outputs:
  gained:
    description: Whether the pull request gains anything, as `true`, `false` or `unknown`. Empty if there was no review.
    value: ${{ steps.review.outputs.gained }}
  review:
    description: The path of the review in Markdown, which fits a comment.
    value: ${{ steps.review.outputs.review }}
  manifest:
    description: The SHA-256 of the bundle's manifest, for `stockade verify --manifest`.
    value: ${{ steps.install.outputs.manifest }}
  public-key:
    description: The key that verifies the bundle.
    value: ${{ steps.install.outputs.public-key }}

runs:
  using: composite
  steps:
    - name: Set up Stockade
      shell: bash
      env:
        INPUT_RELEASE: ${{ inputs.release }}
        INPUT_INSTALL: ${{ inputs.install }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        GH_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/setup.sh"'
    - name: Review the pull request
      id: review
      if: >-
        (github.event.pull_request || github.event.merge_group) && inputs.review != 'off'
        && (inputs.install == 'true' || inputs.review != 'report')
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_REVIEW: ${{ inputs.review }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_TOKEN: ${{ inputs.token }}
        BASE_SHA: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/review.sh"'
    - name: Install dependencies
      id: install
      if: inputs.install == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SIGNING_KEY: ${{ inputs.signing-key }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/install.sh"'
    - name: Keep the evidence
      if: always() && steps.install.outputs.bundle != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.install.outputs.bundle }}
        include-hidden-files: true
