#!/bin/bash
# Every link in the manual leads to a file of the repository, and to a heading that it has.
set -euo pipefail

anchors() {
    sed -nE 's/^#+ //p' "$1" | sed -E 's/.*/\L&/; s/[^a-z0-9 _-]//g; s/ /-/g'
}

cd "$SOURCE"
status=0
for page in README.md docs/*.md examples/README.md; do
    while IFS='#' read -r file anchor; do
        target=$(dirname "$page")/${file:-$(basename "$page")}
        if [[ ! -e $target ]] || { [[ $anchor ]] && ! grep -qxF "$anchor" <<<"$(anchors "$target")"; }; then
            echo "$page links to $file${anchor:+#$anchor}, which does not exist"
            status=1
        fi
    done < <(grep -oP '\]\(\K(?!https?:)[^) ]+(?=\))' "$page")
done
exit $status
