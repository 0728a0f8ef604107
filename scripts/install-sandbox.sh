#!/usr/bin/env bash
# Installs bubblewrap on a CI machine, and lets it work under Ubuntu's AppArmor. It needs root, or sudo with no password.
# It changes nothing where bubblewrap already works, and exits 1 where it still does not.
set -uo pipefail

works() {
  bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc true
}

as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; else sudo --non-interactive "$@"; fi
}

install_package() {
  if command -v apt-get > /dev/null; then
    local install=(env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends bubblewrap)
    # Updating the package lists takes longer than the install, and is seldom needed.
    as_root "${install[@]}" 2> /dev/null || { as_root apt-get update -qq && as_root "${install[@]}"; }
  elif command -v dnf > /dev/null; then
    as_root dnf install -y -q bubblewrap
  elif command -v apk > /dev/null; then
    as_root apk add -q bubblewrap
  else
    echo 'There is no apt-get, dnf or apk to install bubblewrap with.' >&2
  fi
}

# From 24.04, Ubuntu lets a program make a user namespace only if its AppArmor profile says so. This profile says so for
# the packaged bubblewrap alone. The rule stays on for every other program, and no file is written, so a restart undoes it.
allow_under_apparmor() {
  [[ $(sysctl -n kernel.apparmor_restrict_unprivileged_userns 2> /dev/null) == 1 ]] || return 0
  as_root apparmor_parser --replace --skip-cache <<'PROFILE'
abi <abi/4.0>,
profile tfmatrix-bwrap /usr/bin/bwrap flags=(unconfined) {
  userns,
}
PROFILE
}

command -v bwrap > /dev/null || install_package > /dev/null
works 2> /dev/null || { allow_under_apparmor; works; } || exit 1
