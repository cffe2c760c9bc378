# shellcheck shell=bash
# What the scripts share: installing what is missing, and building. Progress goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${VOXELIZE_BUILD:-$root/build}")
venv=$(realpath -m "${VOXELIZE_VENV:-$root/.venv}")
tools=$(realpath -m "${VOXELIZE_TOOLS:-$root/.tools}")
python=/usr/bin/python3
shopt -s nullglob

if ! command -v nvcc >/dev/null && [[ -x /usr/local/cuda/bin/nvcc ]]; then
  PATH=$PATH:/usr/local/cuda/bin
fi

say() { echo "voxelize: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

has_apt() { command -v apt-get >/dev/null; }
can_be_root() { ((EUID == 0)) || command -v sudo >/dev/null; }
as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }
is_installed() { [[ $(dpkg-query -Wf '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]; }

# find_missing LIST...: sets `missing` to those of the files' Debian packages that are not installed.
find_missing() {
  local package
  missing=()
  while read -r package; do
    is_installed "$package" || missing+=("$package")
  done < <(awk '{ sub(/#.*/, "") } NF { print $1 }' "$@" | sort -u)
}

update_package_lists() {
  [[ -z ${lists_are_fresh:-} ]] || return 0
  # One unreachable source fails the update, though the others may hold all that is needed.
  as_root apt-get update -qq >&2 || true
  lists_are_fresh=yes
}

# install_packages LIST...: installs what is missing of them, and never removes a package for it.
install_packages() {
  if ! has_apt; then
    say "there is no apt-get, so nothing is installed; docs/building.md lists what is needed"
    return
  fi
  find_missing "$@"
  ((${#missing[@]})) || return 0
  can_be_root || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
  say "installing ${missing[*]}"
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-remove \
    --no-install-recommends -o DPkg::Lock::Timeout=600 "${missing[@]}" >&2
}

build_packages=("$root"/scripts/packages/build.txt "$root"/{src/*,kernels}/packages.tx[t])
cad_packages=$root/scripts/packages/cad.txt
test_packages=("$cad_packages" "$root"/tests/{.,*}/packages.tx[t])

# apt_has PACKAGE VERSION: whether it is that recent as installed, or else as apt would install it.
apt_has() {
  local version
  if is_installed "$1"; then
    version=$(dpkg-query -Wf '${Version}' "$1")
  else
    version=$(LC_ALL=C apt-cache policy "$1" | awk '$1 == "Candidate:" { print $2 }')
  fi
  [[ $version == [0-9]* ]] && dpkg --compare-versions "$version" ge "$2"
}

# The newest g++ that every nvcc we fetch takes, if there is a driver to fetch one for.
newest_compiler() { if command -v nvidia-smi >/dev/null; then echo 14; else echo 999; fi; }

# Whether the system has a fitting compiler and OpenVDB, or apt can add them and the rest.
system_serves() {
  if ! has_apt; then
    printf '%s\n' '#include <openvdb/version.h>' \
      'static_assert(OPENVDB_LIBRARY_MAJOR_VERSION_NUMBER >= 10 && __GNUC__ >= 12);' \
      "static_assert(__GNUC__ <= $(newest_compiler));" |
      "${CXX:-c++}" -std=c++20 -fsyntax-only -xc++ - 2>/dev/null
    return
  fi
  find_missing "${build_packages[@]}"
  if ((${#missing[@]})); then
    can_be_root || return 1
    update_package_lists
    apt-get install --simulate --no-remove --no-install-recommends "${missing[@]}" &>/dev/null ||
      return 1
  fi
  apt_has g++ 4:12 && ! apt_has g++ "4:$(($(newest_compiler) + 1))" && apt_has libopenvdb-dev 10
}

use_conda_forge() {
  if has_apt && can_be_root; then install_packages "$root/scripts/packages/fetch.txt"; fi
  python3 "$root/scripts/fetch_tools.py" conda
  export CONDA_PREFIX=$tools/conda PATH=$tools/conda/bin:$PATH
  export CXX=$CONDA_PREFIX/bin/c++ CUDAHOSTCXX=$CONDA_PREFIX/bin/c++
  python=$CONDA_PREFIX/bin/python3
}

# install_tools [LIST...]: the compiler and the libraries. From the system, these packages too.
install_tools() {
  local from=${VOXELIZE_FROM:-}
  if [[ -z $from ]]; then
    if [[ ! -d $tools/conda ]] && system_serves; then from=system; else from=conda-forge; fi
  fi
  case $from in
    system) install_packages "${build_packages[@]}" "$@" ;;
    conda-forge) use_conda_forge ;;
    *) fail "VOXELIZE_FROM takes system or conda-forge, not $from" ;;
  esac
  # nvcc is fetched with pip.
  if has_apt && can_be_root && command -v nvidia-smi >/dev/null; then
    install_packages "$root/scripts/packages/fetch.txt"
  fi
}

# Makes the virtual environment on the Python whose packages hold OpenVDB's own reader.
install_python_packages() {
  local lists=("$root"/tests/{.,*}/requirements.tx[t]) stamp=$venv/voxelize-requirements.txt
  [[ -x $venv/bin/pip ]] || "$python" -m venv --system-site-packages "$venv"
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
    first=(-G Ninja -DVOXELIZE_FETCH_CUDA=ON)
    if command -v ccache >/dev/null; then
      first+=(-DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER=ccache --no-warn-unused-cli)
    else
      first+=(-DVOXELIZE_PRECOMPILE=ON)
    fi
  fi
  cmake -S "$root" -B "$build" "${first[@]}" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@" >&2
}

# Installs all that the tests need, and configures the build with them and the Python module.
configure_with_tests() {
  install_tools "${test_packages[@]}"
  if [[ -d $tools/conda ]]; then python3 "$root/scripts/fetch_tools.py" occt; fi
  install_python_packages
  place_bunny
  configure -DVOXELIZE_CUDA=ON -DVOXELIZE_TESTS=ON -DVOXELIZE_PYTHON=ON \
    -DPython_EXECUTABLE="$venv/bin/python"
}

# One job a core, but no more than one for each 2 GiB of memory.
job_count() {
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(awk -v cores="$(nproc)" '/^MemTotal/ {
    fit = int($2 / 2e6); print (fit < 1 ? 1 : fit < cores ? fit : cores) }' /proc/meminfo)}"
}

compile() {
  # With relative paths, checkouts in different folders share ccache's results.
  CCACHE_BASEDIR=${CCACHE_BASEDIR:-$root} \
    cmake --build "$build" --parallel "$(job_count)" "$@" >&2
}
