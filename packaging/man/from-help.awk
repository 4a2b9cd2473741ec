# Turns argp's help for one command, or for profplug itself if `command` is empty, into roff.
function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    return "\\&" text
}

function end_listing() {
    if (in_listing)
        print ".fi\n.RE"
    in_listing = 0
}

/^Usage: / {
    sub(/^Usage: /, "")
    print (command ? ".SS " : ".SH SYNOPSIS\n.B ") escaped($0)
    if (!command)
        print ".SH DESCRIPTION"
    next
}

command && /^ +(-., )?--(help|usage|version) / { next }

/^ +(-., )?--[a-z]/ {
    end_listing()
    match($0, /^ +(-., )?--[^ ]+/)
    option = substr($0, 1, RLENGTH)
    meaning = substr($0, RLENGTH + 1)
    sub(/^ +/, "", option)
    sub(/^ +/, "", meaning)
    print ".TP\n.B " escaped(option) "\n" escaped(meaning)
    after_gap = 0
    next
}

/^  / {
    if (!in_listing)
        print ".RS 2\n.nf"
    in_listing = 1
    print escaped(substr($0, 3))
    next
}

!NF {
    end_listing()
    after_gap = 1
    next
}

{
    end_listing()
    sub(/^ /, "")
    print (after_gap ? ".PP\n" : "") escaped($0)
    after_gap = 0
}

END { end_listing() }
