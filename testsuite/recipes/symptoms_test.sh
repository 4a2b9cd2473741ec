#!/bin/bash
# Every recipe of docs/symptoms.md prints what the page shows.
# shellcheck source=testsuite/recipes/page.sh
source "$SOURCE/testsuite/recipes/page.sh"
page=$SOURCE/docs/symptoms.md

# As Yama does unless the command is root's; and `attach` cannot load the runtime on AArch64.
may_attach() {
    local scope=0
    [[ ! -e /proc/sys/kernel/yama/ptrace_scope ]] || scope=$(</proc/sys/kernel/yama/ptrace_scope)
    [[ $(uname -m) == x86_64 ]] && ((scope == 0 || (EUID == 0 && scope < 3)))
}

mapfile -t titles < <(sections "$page")
((${#titles[@]} >= 7))
status=0
for title in "${titles[@]}"; do
    read_section "$page" "$title"
    if [[ ${commands[*]} == *'$!'* ]] && ! may_attach; then
        echo "Skipped, since this system does not let the command trace the program: $title"
        status=77
    else
        follow "$page" "$title" examples
    fi
done
exit $status
