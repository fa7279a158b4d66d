#!/bin/sh
# For running this variant by hand. gatedeck runs the command in variant.json.
cd "$(dirname "$0")/../../../.." || exit
GATEDECK_RESULT="$PWD"/verify/C1_it_helps/controls/main-control/seed-1/result.json GATEDECK_SEED=1 sh experiment.sh small 1
GATEDECK_RESULT="$PWD"/verify/C1_it_helps/controls/main-control/seed-2/result.json GATEDECK_SEED=2 sh experiment.sh small 2
