#!/bin/sh
# Builds the released commit from this repository's history into build/released/: its source, a
# virtual environment with its own pinned packages, and its browser bundle.
set -eu
cd "$(dirname "$0")/../.."

commit=56ac50fedbed0fa5193b2cbc07ba61060a5f9ec8
folder=build/released

[ "$(cat "$folder/.commit" 2>/dev/null)" != "$commit $PWD" ] || exit 0

git cat-file -e "$commit^{commit}" 2>/dev/null || {
  echo "The released commit $commit is not in this copy's history." >&2
  echo "In a shallow clone, run: git fetch --unshallow" >&2
  exit 1
}

rm -rf "$folder"
mkdir -p "$folder"
git archive "$commit" | tar -x -C "$folder"
(
  PATH=$PATH:$PWD/.tools/uv/bin
  cd "$folder"
  deploy/ensure-venv.sh .venv -r requirements.txt -e .
  npm ci --prefix web --include=dev --no-audit --no-fund
  npm run build --prefix web
)
# A virtual environment works only where it was made, so the place is recorded too.
echo "$commit $PWD" >"$folder/.commit"
