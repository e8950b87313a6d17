#!/bin/sh
# Prints the folder with llama-server and llama-quantize: from PATH, or else Debian's current
# build, unpacked into .tools/. conda-forge's uses no AVX, and is many times slower on a CPU.
set -eu

server=$(command -v llama-server) && dirname "$server" && exit

tools=$(cd "$(dirname "$0")" && pwd)
folder=$(cd "$tools/../.." && pwd)/.tools/llama-cpp
if [ ! -x "$folder/llama-server" ]; then
  echo "Missing: llama-server. Unpacking Debian's into $folder." >&2
  mkdir -p "$folder"
  "$tools/debian-unpack.sh" sid "$folder" install --download-only --no-install-recommends llama.cpp-tools
  # It needs a newer C library than the system may have, so that library's own loader starts it.
  # ggml looks for the code for each kind of processor beside the loader.
  libraries=$(echo "$folder"/usr/lib/*-linux-gnu)
  cp "$libraries"/ggml/backends*/*.so "$libraries"
  for program in llama-quantize llama-server; do
    printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s" "$@"\n' \
      "$(echo "$libraries"/ld-linux*)" "$libraries:$libraries/llama" "$folder/usr/bin/$program" >"$folder/$program"
    chmod +x "$folder/$program"
  done
fi
echo "$folder"
