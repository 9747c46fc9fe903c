#!/usr/bin/env bash
# Lints all Python and checks the plugin's types. Missing tools are installed from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/../.."

cache="$PWD/node_modules/.cache"
PATH="$PATH:$cache/python-tools/bin"
if ! command -v ruff >/dev/null || ! command -v mypy >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "This check needs ruff and mypy on PATH, or micromamba to install them." >&2
    exit 2
  fi
  micromamba create --quiet --yes --prefix "$cache/python-tools" -c conda-forge python=3.12 ruff mypy
fi

ruff check --no-cache .
ruff format --no-cache --check apps/hermes tools
mypy --strict --python-version 3.11 --cache-dir "$cache/mypy" apps/hermes/plugin
