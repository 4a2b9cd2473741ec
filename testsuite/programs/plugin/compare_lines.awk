# Reads the output of `print_records lines`, and then that of `addr2line -a -f -i` for the same
# addresses. Prints one verdict for each address, followed by both answers:
#   same     the frames agree, with or without the innermost ones that are in system headers
#   callers  only the innermost line agrees
#   differs  not even that
# Functions are compared only if `with_names` is set.
function frames_from(innermost,    i, text) {
    for (i = count; i >= innermost; i--)
        text = text " " names[i] lines[i]
    return text
}
function judge(    first, verdict) {
    if (!count)
        return
    for (first = 1; first < count && is_system[first]; first++)
        continue
    verdict = last_line[address] == lines[1] || last_line[address] == lines[first] ? "callers" : "differs"
    if (ours[address] == frames_from(1) || ours[address] == frames_from(first))
        verdict = "same"
    print verdict, address ours[address], "|" frames_from(1)
    count = 0
}
NR == FNR {
    if (!with_names)
        gsub(/ [^@]*@/, " ")
    ours[$1] = substr($0, length($1) + 1)
    sub(/.*@/, "", $NF)
    last_line[$1] = $NF
    next
}
/^0x/ {
    judge()
    address = $0
    sub(/^0x0*/, "", address)
    next
}
{
    sub(/\..*/, "")
    names[++count] = with_names ? $0 "@" : ""
    getline
    is_system[count] = /\/include\//
    sub(/.*\//, "", $1)
    lines[count] = $1
}
END { judge() }
