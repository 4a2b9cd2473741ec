#!/bin/bash
# The README's example and the walk-throughs run as written, and the README lists every page.
# shellcheck source=testsuite/recipes/page.sh
source "$SOURCE/testsuite/recipes/page.sh"

PATH=${PATH#"$BUILD/bin:"} follow "$SOURCE/README.md" Use
expect_printed '20 still open of 400 opened'
expect_printed ' of 420 acquisitions'
grep -q send_file checkout/demo.html

walk_throughs=$SOURCE/examples/README.md
follow "$walk_throughs" 'A leak' examples
expect_printed '20  100/80, rising'
follow "$walk_throughs" 'A convoy' examples
expect_printed 'shards[].lock (8)'
follow "$walk_throughs" 'A deadlock' examples
expect_printed 'deadlock of 2 threads'

cd "$SOURCE"
for page in docs/*.md; do
    grep -q "^| \[[^]]*\]($page) |" README.md || { echo "The README's table lacks $page" && exit 1; }
done
for example in examples/*.c; do
    grep -qF "\`${example#*/}\`" "$walk_throughs" || { echo "$example is not listed" && exit 1; }
done
