#!/bin/bash
# The tests of the manual's pages fail when a page is wrong, and only then.
# shellcheck source=testsuite/recipes/page.sh
source "$SOURCE/testsuite/recipes/page.sh"

# verdict WANTED LINE...: follows a page whose only block has these lines.
verdict() {
    local status
    { echo '## Recipe' && printf '    %s\n' "${@:2}"; } >page.md
    set +e
    (set -e && follow page.md Recipe)
    status=$?
    set -e
    ((status == $1)) || { echo "Expected status $1 of: ${*:2}" && exit 1; }
}

report='$ printf "1,204 waits  3.5 ms  ▁▂█\nin save  app.c:12 ← main\n"'
verdict 0 "$report" '7 waits 1.2 s ▃▃' 'in save app.c:12 ← …'
verdict 1 "$report" '7 holds'
verdict 1 "$report" 'in save app.c:13'
verdict 1 "$report" 'in save app.c:1'
verdict 1 "$report" 'in save' '7 waits'
verdict 1 "$report" 'in … ← start'
verdict 1 "$report"
verdict 1 '$ false' "$report" 'in save'
verdict 0 '$ false' '$ echo $?' 1
verdict 1 '$ false' '$ echo $?' 2
