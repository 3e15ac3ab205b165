#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
[ -d "$here/source" ] && here=$here/source
environment=${RIDDLES_ENVIRONMENT:-/opt/relu-riddles}
umask 022 # students' code may run as another user, who must be able to read the libraries

export DEBIAN_FRONTEND=noninteractive
apt-get update
python=/usr/bin/python3
if ! "$python" -c "import sys; sys.exit(sys.version_info < (3, 11))"; then
    # Gradescope's own harness needs the image's Python 3.10, so ours goes beside it.
    apt-get install --yes software-properties-common gpg-agent
    add-apt-repository --yes ppa:deadsnakes/ppa
    python=/usr/bin/python3.12
fi
apt-get install --yes "${python##*/}-venv" libseccomp2
"$python" -m venv "$environment"

# The usual build of torch brings several gigabytes for graphics cards.
index=${RIDDLES_TORCH_INDEX-https://download.pytorch.org/whl/cpu}
install=("$environment/bin/pip" install --no-cache-dir --constraint "$here/constraints.txt")
"${install[@]}" ${index:+--extra-index-url "$index"} torch
"${install[@]}" "$here"/relu_riddles-*.whl pytest

# A copy of this zip would hold the solutions.
if [ -e /tmp/autograder.zip ]; then chmod 600 /tmp/autograder.zip; fi
