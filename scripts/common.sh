# shellcheck shell=bash
# What the scripts share: installing what is missing, and building. Progress goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${VOXELIZE_BUILD:-$root/build}")
venv=$(realpath -m "${VOXELIZE_VENV:-$root/.venv}")
shopt -s nullglob

if ! command -v nvcc >/dev/null && [[ -x /usr/local/cuda/bin/nvcc ]]; then
  PATH=$PATH:/usr/local/cuda/bin
fi

say() { echo "voxelize: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

# install_packages LIST...: installs the missing Debian packages that the files name.
install_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    say "there is no apt-get, so nothing is installed; docs/building.md lists what is needed"
    return
  fi
  while read -r package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done < <(awk '{ sub(/#.*/, "") } NF { print $1 }' "$@" | sort -u)
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  # One unreachable source fails the update, though the others may hold all that is needed.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    --no-install-recommends -o DPkg::Lock::Timeout=600 "${missing[@]}" >&2
}

build_packages=("$root"/scripts/packages/build.txt "$root"/{src/*,kernels}/packages.tx[t])
test_packages=("${build_packages[@]}" "$root"/tests/{.,*}/packages.tx[t])

# Makes the virtual environment on the system's Python, whose packages hold OpenVDB's own reader.
install_python_packages() {
  local lists=("$root"/tests/{.,*}/requirements.tx[t]) stamp=$venv/voxelize-requirements.txt
  [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv --system-site-packages "$venv"
  awk 1 "${lists[@]}" | cmp -s - "$stamp" && return
  say "installing Python packages in $venv"
  "$venv/bin/pip" install -q "${lists[@]/#/--requirement=}" >&2
  awk 1 "${lists[@]}" >"$stamp"
}

# The bunny is Stanford's, so it comes from Debian's glmark2-data and is not kept in git.
place_bunny() {
  local packaged=/usr/share/glmark2/models/bunny.obj
  if [[ ! -e $root/data/bunny.obj && -e $packaged ]]; then cp "$packaged" "$root/data/bunny.obj"; fi
}

# configure OPTION...: a build folder that exists keeps its generator and its other settings.
configure() {
  local first=()
  if [[ ! -e $build/CMakeCache.txt ]]; then
    first=(-G Ninja)
    if command -v ccache >/dev/null; then
      first+=(-DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER=ccache --no-warn-unused-cli)
    fi
  fi
  cmake -S "$root" -B "$build" "${first[@]}" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@" >&2
}

# Installs all that the tests need, and configures the build with them and the Python module.
configure_with_tests() {
  install_packages "${test_packages[@]}"
  install_python_packages
  place_bunny
  configure -DVOXELIZE_TESTS=ON -DVOXELIZE_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python"
}

# compile [OPTION...]: one job a core, but no more than one for each 2 GiB of memory.
compile() {
  local jobs
  jobs=$(awk -v cores="$(nproc)" '/^MemTotal/ {
    fit = int($2 / 2e6); print (fit < 1 ? 1 : fit < cores ? fit : cores) }' /proc/meminfo)
  # With relative paths, checkouts in different folders share ccache's results.
  CCACHE_BASEDIR=${CCACHE_BASEDIR:-$root} \
    cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}" "$@" >&2
}
