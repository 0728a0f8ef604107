# yaml-language-server: $schema=schemas/matrix.schema.json
version: 1
cacheDir: cache

terraform: [0.11, 0.12, 0.13, 1.0.x, 1.1.0, 1.3, 1.10.0, latest]
tofu: [latest]

scenarios:
  - path: scenarios/quoted-argument-names
    providers:
      vsphere: { mode: inferred }
      ignition: { mode: inferred }

  - path: scenarios/sub-module-pins
    apply: true
    # Up to 1.0.x the machine's shell expands $HOME in the path of an upload.
    expect:
      - { terraform: ">= 1.1.0", tofu: latest, error: "scp: $HOME/.ssh: No such file or directory" }

  - scenarios/templated-user-data

  - path: scenarios/mocked-network
    providers:
      examplecloud: { mode: inferred }
    mocks:
      data.examplecloud_zones: { names: [north, south] }
      data.examplecloud_image:
        - { when: { family: debian }, values: { id: img-debian } }

  - path: scenarios/kubernetes-provider
    terraform: [0.11, 0.12, latest]
    providers:
      kubernetes: { versions: [1.11.0, 1.11.1] }
