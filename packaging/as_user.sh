# What packaging/check does with an installed Sylvite: as_user.sh FUNCTION FOLDER.
set -euxo pipefail

# use_compiler PROGRAM TREE
use_compiler() {
  local file
  cp -r "$2/examples/digits" .
  "$1" test digits --target host --target aarch64 --target armv7 --target rv64gcv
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
  grep -rq "Apache License" "$2"/licenses/libllvm*
}

first_core() { grep -oP 'Cpus_allowed_list:\s*\K\d+' /proc/self/status; }

use_tarball() {
  ln -s "$1/bin/sylvite" link
  use_compiler "$PWD/link" "$1"
}

use_python() {
  use_compiler "$1/bin/sylvite" "$("$1/bin/python" -c 'import sylvite; print(*sylvite.__path__)')"
  "$1/bin/python" digits/classify.py | grep -x "The drawing is a 7."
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

"$1" "$PWD/$2"
