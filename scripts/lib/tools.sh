# shellcheck shell=bash
# Messages, folders and build tools. The other scripts source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
[[ $target == /* ]] || target=$root/$target
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

say() { printf '==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

as_root() {
    if [[ $EUID == 0 ]]; then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        fail "this needs root, and there is no sudo: $*"
    fi
}

# Takes one list of package names for each of apt, dnf, pacman and Homebrew.
# shellcheck disable=SC2086
install_packages() {
    if has apt-get; then
        say "Installing $1"
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $1
    elif has dnf; then
        as_root dnf install -y $2
    elif has pacman; then
        as_root pacman -S --needed --noconfirm $3
    elif has brew; then
        brew install $4
    else
        fail "found no apt, dnf, pacman or Homebrew; install your system's counterparts of: $1"
    fi >&2
}

# Installs a program whose package has the same name everywhere.
need_program() { has "$1" || install_packages "$1" "$1" "$1" "$1"; }

has_z3() {
    local flags
    flags=$(pkg-config --cflags z3 2>/dev/null) || true
    # shellcheck disable=SC2086
    [[ -n ${Z3_SYS_Z3_HEADER:-} ]] || cc $flags -E - <<<'#include <z3.h>' &>/dev/null
}

has_libclang() {
    [[ -n ${LIBCLANG_PATH:-} || $OSTYPE == darwin* ]] ||
        compgen -G '/usr/lib/llvm-*/lib/libclang.so' >/dev/null || compgen -G '/usr/lib*/libclang.so' >/dev/null
}

has_rust() {
    local wanted found
    wanted=$(sed -n 's/^rust-version = "1\.\([0-9]*\).*/\1/p' "$root/Cargo.toml")
    found=$(cargo --version 2>/dev/null | sed -n 's/^cargo 1\.\([0-9]*\).*/\1/p') || true
    ((${found:-0} >= wanted))
}

need_build_tools() {
    if ! { has c++ && has pkg-config && has curl && has_z3 && has_libclang; }; then
        install_packages "build-essential pkg-config curl ca-certificates libz3-dev libclang-dev" \
            "gcc-c++ pkgconf-pkg-config curl z3-devel clang-devel" "base-devel curl z3 clang" "pkgconf z3"
    fi
    has_rust && return
    PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    has_rust && return
    say "Installing a current Rust with rustup"
    if has rustup; then
        rustup toolchain install stable >&2
        export RUSTUP_TOOLCHAIN=stable
    else
        curl --proto '=https' -fsSL https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
    fi
    has_rust || fail "Rust is missing or too old; see https://rustup.rs"
}

# Puts the Python linters, and the libraries that the tests use, on the PATH.
need_python_tools() { use_python_packages "$target/venv" "$root/scripts/requirements.txt"; }

# Puts a virtual environment with the packages of a requirements file on the PATH.
use_python_packages() {
    local venv=$1 requirements=$2
    if ! cmp -s "$requirements" "$venv/requirements.txt"; then
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv python3 python python
        python3 -m venv "$venv"
        "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$requirements" >&2 ||
            fail "cannot install the packages of $requirements"
        cp "$requirements" "$venv/requirements.txt"
    fi
    PATH=$venv/bin:$PATH
}
