name: Release

# A tag makes a draft release. Run by hand, it only builds and tests.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check that the tag is the package's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node --print 'require("./package.json").version')"
      - run: npm ci --ignore-scripts --no-audit --no-fund
      - run: npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release/
          if-no-files-found: error

  test:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: release
      - run: npm ci --ignore-scripts --no-audit --no-fund
      - run: STACKWRIGHT_TEST_ENGINE=$(command -v terraform) npm run test:release

  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Sign the checksums, if there is a key
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
          GPG_PASSPHRASE: ${{ secrets.GPG_PASSPHRASE }}
        if: env.GPG_PRIVATE_KEY != ''
        run: |
          gpg --batch --import <<<"$GPG_PRIVATE_KEY"
          gpg --batch --pinentry-mode loopback --passphrase-fd 0 --detach-sign ./*_SHA256SUMS <<<"$GPG_PASSPHRASE"
      - name: Add this release to the mirror of the last one
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          npm ci --no-audit --no-fund
          last=$(gh release list --exclude-drafts --limit 1 --json tagName --jq '.[].tagName')
          if [ -n "$last" ] && gh release view "$last" --json assets --jq '.assets[].name' | grep -qx stackwright-mirror.tar; then
            gh release download "$last" --pattern stackwright-mirror.tar --output - | tar --extract
          fi
          node dist/lib/cli/main.js mirror --out stackwright-mirror --from terraform-provider-openstack_*.zip
          tar --create --file stackwright-mirror.tar stackwright-mirror
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes terraform-provider-openstack[_-]* stackwright-mirror.tar
