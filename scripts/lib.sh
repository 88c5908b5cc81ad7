# Shared by the scripts: installs what is missing, and builds.
# shellcheck disable=SC2034 # The scripts use these variables.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
# Programs that the scripts fetch and do not install.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/trodden-tools

# A first build is sooner done without it.
export CARGO_INCREMENTAL=${CARGO_INCREMENTAL:-0}

# Without this Mesa prints an error, though it needs nothing there.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}

# Installs the Debian packages that are missing. On other systems it leaves that to the user.
need() {
    command -v dpkg-query >/dev/null || return 0
    local missing=() package sudo=
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq >&2
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

has_vulkan_driver() {
    [ -n "${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}" ] ||
        compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null ||
        compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null
}

has_gpu() {
    [ "$(uname)" != Linux ] || compgen -G '/dev/dri/renderD*' >/dev/null || [ -e /dev/nvidia0 ] || [ -e /dev/dxg ]
}

has_display() {
    [ "$(uname)" != Linux ] || [ -n "${DISPLAY:-}" ]
}

# The libraries that a window loads when it opens.
window_packages=(libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)

prepare() {
    if ! command -v cargo >/dev/null; then
        echo "Trodden needs Rust 1.95 or later: see https://rustup.rs" >&2
        exit 1
    fi
    local packages=(libvulkan1 "$@")
    has_vulkan_driver || packages+=(mesa-vulkan-drivers)
    command -v cc >/dev/null || packages+=(gcc libc6-dev)
    need "${packages[@]}"
}

# Builds the program and sets $trodden to its path. A software rasteriser hides the slowness of
# unoptimised Bevy, which builds four times sooner; a real GPU does not.
build() {
    local profile=dev folder=debug
    if has_gpu; then profile=release folder=release; fi
    cargo build --manifest-path "$root/Cargo.toml" --locked --bins --profile "$profile"
    trodden=$target/$folder/trodden
}

# Puts on the PATH a Rust that can build for a target: rustup's, or where rustup cannot add it, conda-forge's.
rust_for() {
    [ -d "$(rustc --print target-libdir --target "$1")" ] && return
    rustup target add "$1" 2>/dev/null && return
    if ! command -v micromamba >/dev/null; then
        echo "This needs Rust's target $1: 'rustup target add $1' failed, and micromamba is not installed" >&2
        exit 1
    fi
    local version=1.96.0 verb=install
    local prefix=$tools/rust-$version
    [ -d "$prefix" ] || verb=create
    [ -d "$prefix/lib/rustlib/$1" ] ||
        micromamba "$verb" -qy -p "$prefix" -c conda-forge {rust,rust-src,"rust-std-$1"}="$version" >&2
    PATH=$prefix/bin:$PATH
}

lint_gdscript() {
    local own=$tools/gdtoolkit scripts=("$root"/platforms/godot/{demo,tests}/*.gd)
    if [ ! -x "$own/bin/gdlint" ]; then
        need python3-venv
        python3 -m venv "$own"
        "$own/bin/pip" install -q gdtoolkit==4.5.0
    fi
    "$own/bin/gdlint" "${scripts[@]}"
    "$own/bin/gdformat" --check "${scripts[@]}"
}
