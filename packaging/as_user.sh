# What packaging/check does with an installed Sylvite: as_user.sh FUNCTION FOLDER.
set -euxo pipefail

# use_compiler PROGRAM TREE
use_compiler() {
  local file
  cp -r "$2/examples/digits" .
  "$1" --version | grep "^sylvite [0-9]"
  "$1" test digits --target host --target aarch64 --target armv7 --target rv64gcv --threads 2
  "$1" bench digits/model.onnx --dim batch=1 --target rv64gcv
  "$1" compile digits/model.onnx -o out --target rv64gcv
  readelf -h out/libdigits.a | grep RISC-V

  # The same bytes from another folder, with no cache, on one core.
  mkdir -p else/where
  cp digits/model.onnx else/where/digits.onnx
  (cd else/where && SYLVITE_CACHE=$PWD taskset -c "$(first_core)" "$1" compile digits.onnx -o . --target rv64gcv)
  for file in out/*; do cmp "$file" "else/where/${file#out/}"; done

  # Only glibc comes from this machine.
  ldd "$2/bin/sylvite" >libraries
  test -z "$(grep -vF "$2/" libraries | grep -vE 'vdso|ld-linux|lib(c|m|dl|rt|pthread)\.so')"
  grep -rq "Apache License" "$2"/licenses/llvmdev*
}

first_core() { grep -oP 'Cpus_allowed_list:\s*\K\d+' /proc/self/status; }

use_tarball() {
  ln -s "$1/bin/sylvite" link
  use_compiler "$PWD/link" "$1"
}

use_python() {
  use_compiler "$1/bin/sylvite" "$("$1/bin/python" -c 'import sylvite; print(*sylvite.__path__)')"
}

# The examples of the last release, byte for byte, by the commands that it gave. The routes for CMake
# and Bazel build the rest of them.
use_released_examples() {
  PATH=$1/bin:$PATH
  cp -r "$1"/lib/python*/site-packages/sylvite/examples .
  sha256sum --check --quiet "${0%/*}/released_examples.sha256"
  python examples/digits/classify.py | grep -x "The drawing is a 7."
  sylvite compile examples/digits/model.onnx -o out --target aarch64
  aarch64-linux-gnu-gcc -static -Iout examples/digits/classify.c out/libdigits.a -o classify
  sh examples/digits/classify_test.sh qemu-aarch64 ./classify
  sylvite compile examples/streaming/model.onnx -o out --dim length=1..512 \
    --state level=next_level --state streak=next_streak
  cc -std=c99 -Iout examples/streaming/detect.c out/libstreaming.a -o detect
  TEST_TMPDIR=$PWD sh examples/streaming/detect_test.sh ./detect
  for arch in aarch64 riscv64; do
    examples/bare_metal/boot $arch "$PWD/$arch" | grep "Hello from bare metal."
  done
}

use_runtime() {
  local target
  for target in x86-64-v3 aarch64 aarch64-dotprod; do
    "$1/bin/sylvite" compile "$1/examples/digits/model.onnx" --emit shared --target $target -o $target
  done
  on_board() { qemu-aarch64 -cpu cortex-a53 -L /usr/aarch64-linux-gnu arm/bin/python3.11 "$@"; }
  # load LIBRARY: the example, with that in place of the model that it compiles.
  load() {
    sed "s|sylvite.compile(.*|sylvite.load('$1', threads=2)|" "my tools/examples/digits/classify.py" | on_board -
  }
  load aarch64/libdigits.so | grep -x "The drawing is a 7."
  (load aarch64-dotprod/libdigits.so 2>&1 || true) | grep "LoadError: .*this CPU lacks features"
  (load x86-64-v3/libdigits.so 2>&1 || true) | grep "LoadError: .*is for x86-64, but this Python is for AArch64"
  (on_board "$1/examples/digits/classify.py" 2>&1 || true) | grep "CompileError: .*has no compiler"
}

use_cmake() {
  local arch toolchain
  PATH=$PATH:$tools/bin
  cp -r "$1/examples" .
  for arch in x86_64 aarch64 riscv64; do
    [[ $arch == x86_64 ]] || toolchain=$PWD/examples/cmake/$arch.cmake
    "$tools/bin/cmake" -G Ninja -S examples/cmake -B $arch -DCMAKE_PREFIX_PATH="$1" \
      ${toolchain:+--toolchain "$toolchain"}
    "$tools/bin/cmake" --build $arch
    "$tools/bin/ctest" --test-dir $arch --output-on-failure --no-tests=error
  done

  # The example's program needs an operating system, so only its model is built for firmware.
  "$tools/bin/cmake" -G Ninja -S examples/cmake -B firmware -DCMAKE_PREFIX_PATH="$1" \
    -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_SYSTEM_PROCESSOR=cortex-m4 \
    -DCMAKE_C_COMPILER=arm-none-eabi-gcc -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY
  "$tools/bin/cmake" --build firmware --target digits
  arm-none-eabi-readelf -A firmware/digits.sylvite/libdigits.a | grep 'Tag_CPU_arch: v7E-M'
  "$tools/bin/ctest" --test-dir firmware -R digits --output-on-failure --no-tests=error

  # configure SYSTEM VERSION: a project that only compiles a model.
  configure() {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.19)' 'project(m NONE)' "find_package(Sylvite $2 REQUIRED)" \
      'sylvite_add_model(m MODEL examples/digits/model.onnx)' >CMakeLists.txt
    "$tools/bin/cmake" -G Ninja -B "$1-$2" -DCMAKE_PREFIX_PATH="$PWD/my tools" -DCMAKE_SYSTEM_NAME="$1" \
      -DCMAKE_SYSTEM_VERSION=1 -DCMAKE_SYSTEM_PROCESSOR=armv7-a 2>&1
  }
  configure Android 0.2
  "$tools/bin/cmake" --build Android-0.2 --target m
  readelf -A Android-0.2/m.sylvite/libm.a | grep 'Tag_ABI_VFP_args: compatible'
  (configure Linux 0.99 || true) | grep 'requested version "0.99"'
  (configure Windows 0.2 || true) | grep 'Sylvite makes libraries for Linux'
}

# As in ./bazelw, but with no shared cache, and with the outputs beside the project.
bazel() {
  JAVA_HOME=$bazel/lib/jvm "$bazel/bin/bazel-real" --output_user_root="$bazel/share/bazel" \
    --output_base="${PWD%/*}/outputs" --host_jvm_args=-XX:TieredStopAtLevel=1 "$@"
}

# A clone's compiler is built as it is fetched, with the caches of whoever fetches it.
fetch_for_bazel() {
  cd "$1"
  bazel --batch query @sylvite_compiler//:toolchain
}

use_bazel() {
  local arch
  cd "$1"
  trap 'bazel shutdown' EXIT
  for arch in x86_64 aarch64 riscv64; do
    bazel test --platforms=//platforms:$arch --test_output=errors //...
  done
  bazel run --platforms=//platforms:x86_64 :digits_benchmark | grep ^digits/x86-64-v3
  bazel run --platforms=//platforms:riscv64 :digits_benchmark -- --json | grep '"work"'

  # Bazel's sandbox changes no byte.
  bazel build --platforms=//platforms:riscv64 :digits
  ../outputs/external/sylvite_compiler/bin/sylvite compile model.onnx --name digits -o ../by_hand \
    --target rv64gcv --dim batch=1..16
  diff -r ../by_hand bazel-bin/digits.sylvite
}

use_bazel_module() {
  cd "$1"
  trap 'bazel shutdown' EXIT
  bazel test --test_output=errors //...
  sh "../my tools/examples/digits/classify_test.sh" bazel-bin/classify
  bazel run :digits_benchmark | grep ^digits/x86-64-v3
  bazel build --platforms=//:phone :digits
  readelf -A bazel-bin/digits.sylvite/libdigits.a | grep 'Tag_ABI_VFP_args: compatible'
}

"$1" "$PWD/$2"
