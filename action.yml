name: tfmatrix
description: Test a Terraform module on many versions, with no cloud and no credentials.
branding:
  icon: grid
  color: purple

inputs:
  command:
    description: check, run, upgrade, list (split a matrix into shards) or report (merge their reports). With no matrix.yml and no paths, run means check.
    default: run
  working-directory:
    description: The folder to run in.
    default: .
  paths:
    description: Module folders to test, one per line. For report, the folder with the shards' artifacts.
    default: ""
  terraform:
    description: Terraform versions, such as 1.5,latest. Overrides matrix.yml.
    default: ""
  tofu:
    description: OpenTofu versions. Overrides matrix.yml.
    default: ""
  apply:
    description: Also apply and destroy, with no cloud.
    default: "false"
  test:
    description: Also run the module's own tests.
    default: "false"
  from:
    description: Upgrade from these versions, such as ref=last-tag. A ref needs fetch-depth 0.
    default: ""
  via:
    description: Versions to apply on the way, one set per line.
    default: ""
  to:
    description: Upgrade to these versions, one set per line. Empty means the checked-out files.
    default: ""
  args:
    description: More flags. Quotes work; nothing is expanded.
    default: ""
  verbose:
    description: Print every detail in the log.
    default: "false"
  only-new:
    description: Fail only for what is new since the default branch's last run.
    default: "false"
  changed:
    description: Test only what changed since this git ref.
    default: ""
  comment:
    description: Keep one comment on the pull request. Needs pull-requests write.
    default: "false"
  token:
    description: The token for the comment.
    default: ${{ github.token }}
  trust-config:
    description: Let a pull request's matrix.yml reach outside the sandbox. Only if you trust everyone who can open one.
    default: "false"
  shards:
    description: For list, the number of jobs.
    default: "3"
  shard:
    description: This job's shard, from the matrix output of list.
    default: ""
  resolved:
    description: This job's resolved, from the same output.
    default: ""
  cache:
    description: Cache downloads and results between runs.
    default: "true"
  artifact:
    description: Name prefix of the uploaded reports, unique in a workflow. Empty uploads nothing.
    default: tfmatrix

outputs:
  verdict:
    description: passed, failed, incomplete or error.
    value: ${{ steps.run.outputs.verdict }}
  exit-code:
    description: The exit code of tfmatrix.
    value: ${{ steps.run.outputs.exit-code }}
  suggested-pin:
    description: The suggested required_version of the root module or the only scenario, if any.
    value: ${{ steps.read.outputs.suggested-pin }}
  pins:
    description: Every pin as JSON, each with dir, subject, standing and suggested.
    value: ${{ steps.read.outputs.pins }}
  reports:
    description: The folder with report.json, report.html, report.md, table.md, junit.xml and (except for upgrade) lcov.info.
    value: ${{ steps.setup.outputs.dir }}/reports
  matrix:
    description: The jobs from list, for strategy.matrix.
    value: ${{ steps.run.outputs.matrix }}

runs:
  using: composite
  steps:
    - name: Set up tfmatrix
      id: setup
      shell: bash
      env:
        IDENTITY: ${{ inputs.command }} ${{ inputs.working-directory }} ${{ inputs.paths }} ${{ inputs.terraform }} ${{ inputs.tofu }} ${{ inputs.args }} ${{ inputs.shard }} ${{ inputs.artifact }}
        APPLY: ${{ inputs.apply }}
        TEST: ${{ inputs.test }}
        SIDES: ${{ inputs.from }}>${{ inputs.via }}>${{ inputs.to }}
        SHARD: ${{ inputs.shard }}
      run: |
        if ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b < 20019 ? 1 : 0)'; then
          echo "::error::tfmatrix needs Node.js 20.19 or newer on PATH. Add actions/setup-node before it."
          exit 2
        fi
        if [[ -n $SHARD && ! $SHARD =~ ^[0-9]+/[0-9]+$ ]]; then
          echo "::error::The shard input must look like 1/3."
          exit 2
        fi
        cd "$GITHUB_ACTION_PATH"
        if [[ ! -f dist/cli/main.js || ! -d node_modules ]]; then
          npm ci --include=dev --ignore-scripts --no-audit --no-fund
          npm run build
        fi
        # Uses with other inputs keep caches and baselines of their own.
        [[ $APPLY != true ]] || IDENTITY+=' apply'
        [[ $TEST != true ]] || IDENTITY+=' test'
        [[ $SIDES == '>>' ]] || IDENTITY+=" $SIDES"
        id=$(node -p 'crypto.createHash("sha256").update(process.env.IDENTITY).digest("hex").slice(0, 12)')
        dir="$RUNNER_TEMP/tfmatrix-$id"
        rm -rf "$dir/reports"
        mkdir -p "$dir/reports" "$dir/cache" "$dir/baseline"
        {
          echo "id=$id"
          echo "dir=$dir"
          if [[ -n $SHARD ]]; then echo "suffix=shard-${SHARD%/*}-of-${SHARD#*/}"; else echo "suffix=report"; fi
        } >> "$GITHUB_OUTPUT"

    # Where this fails, tfmatrix says whether the run can go on without a sandbox.
    - name: Install the sandbox
      if: runner.os == 'Linux' && inputs.command != 'list' && inputs.command != 'report'
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
      run: |
        [[ ${TFMATRIX_SANDBOX:-} == off || $ARGS =~ --sandbox[=[:space:]]+off ]] || bash "$GITHUB_ACTION_PATH/scripts/install-sandbox.sh" || true

    # A cache entry cannot be changed, so a run that changes it saves under a new key. Each restores the newest with its prefix.
    - name: Restore binaries and results
      id: cache
      if: inputs.command != 'list' && inputs.command != 'report' && inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.setup.outputs.dir }}/cache
        key: tfmatrix-cache-${{ steps.setup.outputs.id }}-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: tfmatrix-cache-${{ steps.setup.outputs.id }}-${{ runner.os }}-${{ runner.arch }}-

    - name: Hash the restored cache
      id: restored
      if: steps.cache.outcome == 'success'
      shell: bash
      env:
        DIR: ${{ steps.setup.outputs.dir }}
      run: echo "hash=$(node "$GITHUB_ACTION_PATH/scripts/hash-cache.mjs" "$DIR/cache")" >> "$GITHUB_OUTPUT"

    - name: Restore the baseline
      id: baseline
      if: inputs.command != 'list' && inputs.shard == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.setup.outputs.dir }}/baseline
        key: tfmatrix-baseline-${{ steps.setup.outputs.id }}-${{ runner.os }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: tfmatrix-baseline-${{ steps.setup.outputs.id }}-${{ runner.os }}-

    - name: Run tfmatrix
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        DIR: ${{ steps.setup.outputs.dir }}
        TFMATRIX_CACHE_DIR: ${{ steps.setup.outputs.dir }}/cache
        COMMAND: ${{ inputs.command }}
        PATHS: ${{ inputs.paths }}
        TERRAFORM: ${{ inputs.terraform }}
        TOFU: ${{ inputs.tofu }}
        ARGS: ${{ inputs.args }}
        APPLY: ${{ inputs.apply }}
        TEST: ${{ inputs.test }}
        FROM: ${{ inputs.from }}
        VIA: ${{ inputs.via }}
        TO: ${{ inputs.to }}
        CHANGED: ${{ inputs.changed }}
        COMMENT: ${{ inputs.comment }}
        TOKEN: ${{ inputs.comment == 'true' && inputs.token || '' }}
        ID: ${{ steps.setup.outputs.id }}
        TRUST_CONFIG: ${{ inputs.trust-config }}
        VERBOSE: ${{ inputs.verbose }}
        ONLY_NEW: ${{ inputs.only-new }}
        SHARDS: ${{ inputs.shards }}
        SHARD: ${{ inputs.shard }}
        RESOLVED: ${{ inputs.resolved }}
      run: |
        refuse() {
          echo "::error::$1"
          printf 'exit-code=2\nverdict=error\n' >> "$GITHUB_OUTPUT"
          exit 2
        }
        has_config() {
          local dir=$PWD
          until [[ -e $dir/matrix.yml || -e $dir/matrix.yaml ]]; do
            [[ ! -e $dir/.git && $dir != / ]] || return 1
            dir=$(dirname "$dir")
          done
        }
        # These inputs say what to run, as a matrix.yml does.
        [[ $COMMAND != run || -n $PATHS$ARGS$CHANGED$SHARD ]] || has_config || COMMAND=check
        [[ $COMMAND =~ ^(check|run|upgrade|list|report)$ ]] || refuse "The command input must be check, run, upgrade, list or report."

        # actions/checkout fetches only the pull request's merge commit, whose first parent is the base.
        base=refs/remotes/origin/${GITHUB_BASE_REF:-}
        if [[ $COMMAND == check && $GITHUB_EVENT_NAME == pull_request && $(git rev-parse HEAD) == "${GITHUB_SHA:-}" ]] && ! git show-ref --quiet "$base"; then
          parent=$(git cat-file commit HEAD | sed -n '2s/^parent //p')
          git fetch --quiet --no-tags --depth=1 origin "$parent:$base" || true
        fi
        [[ $ONLY_NEW =~ ^(true|false)$ ]] || refuse "The only-new input must be true or false."
        [[ $VERBOSE =~ ^(true|false)$ ]] || refuse "The verbose input must be true or false."
        [[ $COMMENT =~ ^(true|false)$ ]] || refuse "The comment input must be true or false."
        [[ $TRUST_CONFIG =~ ^(true|false)$ ]] || refuse "The trust-config input must be true or false."
        [[ $APPLY,$TEST =~ ^(true|false),(true|false)$ ]] || refuse "The apply and test inputs must be true or false."

        words=("$COMMAND")
        [[ -z $TERRAFORM ]] || words+=(--terraform "$TERRAFORM")
        [[ -z $TOFU ]] || words+=(--tofu "$TOFU")
        [[ ! $COMMAND =~ ^(check|run)$ || $APPLY == false ]] || words+=(--apply)
        [[ ! $COMMAND =~ ^(check|run)$ || $TEST == false ]] || words+=(--test)
        [[ -z $CHANGED || ! $COMMAND =~ ^(run|list|upgrade)$ ]] || words+=(--changed "$CHANGED")
        [[ -z $CHANGED || $COMMAND != check ]] || words+=(--base "$CHANGED")
        [[ $COMMAND == report || $TRUST_CONFIG == false ]] || words+=(--trust-config)
        [[ $COMMAND == list || $VERBOSE == false ]] || words+=(--verbose)
        [[ -z $FROM ]] || words+=(--from "$FROM")
        while read -r side; do [[ -z $side ]] || words+=(--via "$side"); done <<< "$VIA"
        while read -r side; do [[ -z $side ]] || words+=(--to "$side"); done <<< "$TO"
        [[ -z $RESOLVED ]] || words+=(--resolved "$RESOLVED")
        if [[ $COMMAND == list ]]; then
          words+=(--github-matrix --shards "$SHARDS")
        else
          out="$DIR/reports"
          words+=(--json "$out/report.json" --html "$out/report.html" --junit "$out/junit.xml")
          words+=(--markdown "$out/report.md" --table "$out/table.md")
          [[ $COMMAND == upgrade ]] || words+=(--coverage "$out/lcov.info")
          if [[ -n $SHARD ]]; then
            words+=(--shard "$SHARD")
          else
            words+=(--baseline "$DIR/baseline/report.json")
            [[ $ONLY_NEW == false ]] || words+=(--only-new)
            [[ $COMMENT == false ]] || { words+=(--comment "$ID"); export GITHUB_TOKEN=$TOKEN; }
          fi
        fi

        # xargs reads quotes as a shell does, and expands nothing.
        if [[ $ARGS =~ [^[:space:]] ]]; then
          xargs printf '%s\0' <<< "$ARGS" > "$DIR/args" || refuse "The args input has an unclosed quote."
          while IFS= read -r -d '' word; do words+=("$word"); done < "$DIR/args"
        fi
        words+=(--)
        while read -r path; do
          if [[ -n $path && $COMMAND == report && -d $path ]]; then
            while IFS= read -r -d '' file; do words+=("$file"); done < <(find "$path" -name report.json -print0)
          elif [[ -n $path ]]; then
            words+=("$path")
          fi
        done <<< "$PATHS"

        # The step succeeds whatever the verdict, so that the cache and the reports are saved.
        code=0
        if [[ $COMMAND == list ]]; then
          matrix=$(node "$GITHUB_ACTION_PATH/dist/cli/main.js" "${words[@]}") || code=$?
          echo "matrix=${matrix//$'\n'/}" >> "$GITHUB_OUTPUT"
        else
          node "$GITHUB_ACTION_PATH/dist/cli/main.js" "${words[@]}" || code=$?
        fi
        case $code in
          0) verdict=passed ;;
          1) verdict=failed ;;
          3) verdict=incomplete ;;
          *) verdict=error ;;
        esac
        # Node.js also exits with 1 when it crashes.
        [[ $COMMAND == list || -s $DIR/reports/report.json ]] || verdict=error
        printf 'exit-code=%s\nverdict=%s\n' "$code" "$verdict" >> "$GITHUB_OUTPUT"

    - name: Read the report
      id: read
      if: inputs.command != 'list' && steps.run.outputs.verdict != 'error'
      shell: bash
      env:
        DIR: ${{ steps.setup.outputs.dir }}
      run: |
        node - >> "$GITHUB_OUTPUT" <<'SCRIPT'
        const { pins, scenarios, unreached } = require(`${process.env.DIR}/reports/report.json`);
        const pinOf = (dir) => pins.find((pin) => pin.subject === 'terraform' && pin.dir === dir);
        const root = pinOf('.') ?? (scenarios.length === 1 ? pinOf(scenarios[0].dir) : undefined);
        console.log(`suggested-pin=${(root?.suggested ?? '').replace(/\s+/g, ' ')}`);
        console.log(`pins=${JSON.stringify(pins, ['dir', 'subject', 'standing', 'suggested'])}`);
        console.log(`whole=${unreached === undefined}`);
        SCRIPT
        cp "$DIR/reports/report.json" "$DIR/baseline/report.json"

    # GitHub drops an entry after a week without use, but one that is restored each night would only grow.
    - name: Prune the cache
      id: pruned
      if: steps.cache.outcome == 'success'
      shell: bash
      env:
        DIR: ${{ steps.setup.outputs.dir }}
        # Times of use are saved only with a change, so a run of part of the matrix may see old ones for the rest.
        DAYS: ${{ steps.read.outputs.whole == 'true' && '7' || '30' }}
      run: |
        node "$GITHUB_ACTION_PATH/dist/cli/main.js" cache prune --older-than "$DAYS" --cache-dir "$DIR/cache" || true
        echo "hash=$(node "$GITHUB_ACTION_PATH/scripts/hash-cache.mjs" "$DIR/cache")" >> "$GITHUB_OUTPUT"

    - name: Save binaries and results
      if: steps.cache.outcome == 'success' && steps.pruned.outputs.hash != steps.restored.outputs.hash
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.setup.outputs.dir }}/cache
        key: ${{ steps.cache.outputs.cache-primary-key }}

    # Only the default branch sets the baseline: a pull request that set its own would pass on its second push.
    # A run of only what changed would make every other scenario new.
    - name: Save the baseline
      if: >-
        steps.baseline.outcome == 'success' && steps.read.outputs.whole == 'true' &&
        (github.event_name == 'schedule' ||
        ((github.event_name == 'push' || github.event_name == 'workflow_dispatch') &&
        github.ref_name == github.event.repository.default_branch))
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.setup.outputs.dir }}/baseline
        key: ${{ steps.baseline.outputs.cache-primary-key }}

    - name: Upload the reports
      if: steps.read.outcome == 'success' && inputs.artifact != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}-${{ steps.setup.outputs.suffix }}
        path: ${{ steps.setup.outputs.dir }}/reports
        overwrite: true

    # A shard has no baseline, so with only-new it leaves the verdict to the merged report.
    - name: Give the verdict
      if: inputs.shard == '' || inputs.only-new != 'true' || steps.run.outputs.verdict == 'error'
      shell: bash
      env:
        CODE: ${{ steps.run.outputs.exit-code }}
      run: exit "$CODE"
