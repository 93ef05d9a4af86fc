# `cyclecloud project fetch .../releases/<version>` takes the source from the tag of that name,
# which has no "v", and the blobs from the release's assets. The operator's tarball is an asset too.
name: Release

on:
  push:
    tags: ["[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: write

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

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes blobs/* dist/*
