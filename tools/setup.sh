# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and runs Bazel. It writes only to standard error.

FATHOM_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

fail() {
  echo "fathom: $*" >&2
  exit 2
}

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

install_packages() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  # Elsewhere than on Debian, the user supplies the equivalents, and the build names any that is absent.
  command -v dpkg-query >/dev/null || return 0
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0

  echo "fathom: installing Debian packages: ${missing[*]}" >&2
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  if ! { "${apt[@]}" update && "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"; } >&2 </dev/null; then
    fail "could not install them; as root, run: apt-get install ${missing[*]}"
  fi
}

# Sets BAZEL and BAZEL_FLAGS: the bazel on the path if it is 4.2 or 7.7, else Debian's.
choose_bazel() {
  BAZEL=bazel
  BAZEL_FLAGS=()
  case $(cd "$FATHOM_ROOT" && bazel --version 2>/dev/null) in
    "bazel 4.2."*) install_packages bazel-rules-java ;;
    "bazel 7.7."*)
      install_packages bazel-rules-java bazel-skylib
      BAZEL_FLAGS=(--noenable_bzlmod)
      ;;
    *)
      install_packages bazel-bootstrap bazel-rules-java
      BAZEL=/usr/bin/bazel
      [[ -x $BAZEL ]] || fail "Bazel 4.2 or 7.7 must be on the path"
      ;;
  esac
}

# set_up PURPOSE...: see packages.txt.
set_up() {
  local purpose package packages=()
  while read -r purpose package; do
    if [[ " $* " == *" $purpose "* ]]; then packages+=("$package"); fi
  done <"$FATHOM_ROOT/tools/packages.txt"
  install_packages "${packages[@]}"
  choose_bazel
}

# run_bazel COMMAND ARGUMENTS...
run_bazel() { (cd "$FATHOM_ROOT" && "$BAZEL" "$1" "${BAZEL_FLAGS[@]}" "${@:2}" </dev/null); }

fathom_version() { grep -oE '[0-9]+\.[0-9]+\.[0-9]+' "$FATHOM_ROOT/compiler/support/version.h"; }
