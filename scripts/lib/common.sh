# shellcheck shell=bash
# Settings and helpers that the scripts share. Sourced, not run.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache_dir=${OSMDEX_CACHE_DIR:-}
if [[ -z $cache_dir ]]; then
    # Root's servers run as another user, who may not be able to read root's home or the checkout.
    if ((EUID == 0)); then cache_dir=/var/cache/osmdex; else cache_dir=${XDG_CACHE_HOME:-$HOME/.cache}/osmdex; fi
fi
cache_dir=$(realpath -m "$cache_dir")
export root cache_dir

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
    say "$@"
    exit 1
}

usage() {
    printf 'usage: scripts/%s %s\n' "${0##*/}" "$*" >&2
    exit 2
}

have() { command -v "$1" >/dev/null; }

docker_runs() { have docker && timeout 10 docker info >/dev/null 2>&1; }

# Prints the first conda client found. An activated shell has only a function of that name, and a variable.
find_conda() {
    local name
    for name in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
        if [[ -n $name ]] && command -v "$name"; then return; fi
    done
    return 1
}

# conda_install PREFIX SPEC...: does nothing if PREFIX already holds exactly these.
conda_install() {
    local prefix=$1 conda
    shift
    local stamp=$prefix/.osmdex-specs
    if [[ -f $stamp && $(<"$stamp") == "$*" ]]; then return; fi
    conda=$(find_conda) || die "installing $* needs micromamba, mamba or conda: see https://conda-forge.org/download/"
    say "installing $* from conda-forge into $prefix"
    rm -rf "$prefix"
    (
        umask 022
        mkdir -p "${prefix%/*}"
        "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
    ) || die "could not install $*"
    printf '%s\n' "$*" >"$stamp"
}

# python_install PREFIX NAME==VERSION...: for Python tools that Debian 12 lacks, or has only in old versions.
python_install() {
    local prefix=$1
    shift
    if find_conda >/dev/null; then
        conda_install "$prefix" python=3.11 "$@"
    elif [[ ! -f $prefix/.osmdex-specs || $(<"$prefix/.osmdex-specs") != *"$*" ]]; then
        apt_install python3-venv
        say "installing $* with pip into $prefix"
        /usr/bin/python3 -m venv --clear "$prefix"
        "$prefix/bin/pip" install --quiet "$@" || die "could not install $*"
        printf '%s\n' "$*" >"$prefix/.osmdex-specs"
    fi
}

# apt_install PACKAGE...: needs no privileges when nothing is missing.
apt_install() {
    if ! have dpkg-query; then
        say "this is not Debian, so nothing is installed; you need the equivalents of: $*"
        return
    fi
    local package missing=() sudo=()
    for package; do
        [[ $(dpkg-query --show --showformat '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        have sudo || die "there is no sudo; as root, run: apt-get install ${missing[*]}"
        sudo=(sudo)
    fi
    say "installing ${missing[*]}"
    local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    "${apt[@]}" update >&2 || say "apt-get update failed; trying the package lists already here"
    "${apt[@]}" install --no-install-recommends "${missing[@]}" >&2 || die "could not install ${missing[*]}"
}

# How many compilers to run at once: one per core, if there are 1.5 GB of memory for each.
job_count() {
    local cores by_memory
    cores=$(nproc)
    by_memory=$(awk '/^MemTotal:/ { print int($2 / 1500000) }' /proc/meminfo)
    echo "${OSMDEX_JOBS:-$((by_memory < 1 ? 1 : by_memory < cores ? by_memory : cores))}"
}
