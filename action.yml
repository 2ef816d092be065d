name: Stockade install
description: Installs a project's locked dependencies with each install script jailed, and keeps the signed evidence.

inputs:
  working-directory:
    description: The project's directory.
    default: .
  arguments:
    description: More flags for `stockade install --frozen --strict`, with spaces or line breaks between.
    default: ''
  signing-key:
    description: An Ed25519 private key, from a secret. Without one, the run is signed with a key made for this job.
    default: ''
  artifact-name:
    description: The name of the evidence bundle. Each job of a workflow needs its own.
    default: stockade-evidence-${{ github.job }}-${{ strategy.job-index }}

outputs:
  manifest:
    description: The SHA-256 of the bundle's manifest, for `stockade verify --manifest`.
    value: ${{ steps.install.outputs.manifest }}
  public-key:
    description: The key that verifies the bundle.
    value: ${{ steps.install.outputs.public-key }}

runs:
  using: composite
  steps:
    - name: Build Stockade
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        scripts/setup.sh build
        make -s -j"$(nproc)" install PREFIX="$RUNNER_TEMP/stockade"
        echo "$RUNNER_TEMP/stockade/bin" >>"$GITHUB_PATH"
    - name: Install dependencies
      id: install
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SIGNING_KEY: ${{ inputs.signing-key }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/install.sh"'
    - name: Keep the evidence
      if: always() && steps.install.outputs.bundle != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.install.outputs.bundle }}
        include-hidden-files: true
