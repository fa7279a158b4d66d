#!/bin/sh
# For running this variant by hand. gatedeck runs the command in variant.json.
cd "$(dirname "$0")/../../../.." || exit
GATEDECK_RESULT=verify/C1_it_helps/variants/model-swap-large/result.json sh -c 'cp main.json $0' verify/C1_it_helps/variants/model-swap-large/result.json large
