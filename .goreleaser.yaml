version: 2
project_name: heed

builds:
  - main: ./cmd/heed
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/heed-models/heed/cmd/heed/internal/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, NOTICE, CITATION.cff, "README*", "CHANGELOG*", docs, examples]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  draft: true
  extra_files:
    - glob: wheels/*.whl # the workflow builds these first
  github:
    owner: heed-models
    name: heed
