# `cyclecloud project fetch .../releases/<version>` takes the source from the tag of that name,
# which has no "v", and the blobs from the release's assets. The operator's tarball is an asset too.
name: Release

on:
  push:
    tags: ["[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: write
  id-token: write
  attestations: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      # Temurin, because the runtime that jlink makes from it needs only glibc 2.17.
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "25"

      - name: Check that the tag is the project's version
        run: |
          if ! grep -qxF "version = $GITHUB_REF_NAME" project.ini; then
            echo "::error::project.ini does not say 'version = $GITHUB_REF_NAME'. Change it, or the tag."
            exit 1
          fi

      - name: Package
        run: scripts/package --jdk "$JAVA_HOME"

      - name: Check that the tagged source names these blobs
        run: |
          if ! git diff --exit-code; then
            echo "::error::Run scripts/package, commit what it changes, and tag that commit."
            exit 1
          fi

      - name: Check that a second build gives the same sums
        run: |
          cat blobs/*.sha256 dist/*.sha256 >"$RUNNER_TEMP/first"
          scripts/package --jdk "$JAVA_HOME"
          cat blobs/*.sha256 dist/*.sha256 | diff "$RUNNER_TEMP/first" -

      - name: Attest the tarballs
        uses: actions/attest-build-provenance@v3
        with:
          subject-path: |
            blobs/*.tar.gz
            dist/*.tar.gz

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes blobs/* dist/*
