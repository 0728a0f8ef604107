# Runs matrix.yml on merge requests and on a pipeline schedule.
# Set the CI/CD variable TFMATRIX_REPOSITORY to the address of tfmatrix's git repository.
tfmatrix:
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    TFMATRIX_CACHE_DIR: $CI_PROJECT_DIR/.tfmatrix/cache
    TFMATRIX_CACHE_MAX: 5GB
  cache:
    key: tfmatrix
    paths: [.tfmatrix/]
    when: always
  before_script:
    - git clone --depth 1 "$TFMATRIX_REPOSITORY" /opt/tfmatrix
    - (cd /opt/tfmatrix && npm ci && npm link)
    # A merge request runs only in the sandbox. If this fails, tfmatrix says why, and what to do.
    - /opt/tfmatrix/scripts/install-sandbox.sh || true
  script:
    - >-
      tfmatrix run --baseline .tfmatrix/baseline.json
      --json reports/report.json --junit reports/junit.xml --html reports/report.html
  after_script:
    # Only the nightly run sets the baseline.
    - if [ "$CI_PIPELINE_SOURCE" = schedule ] && [ -s reports/report.json ]; then cp reports/report.json .tfmatrix/baseline.json; fi
    # GitLab saves the cache after this, and would otherwise keep every binary for ever.
    - tfmatrix cache prune --older-than 7
  artifacts:
    when: always
    paths: [reports/]
    reports:
      junit: reports/junit.xml
