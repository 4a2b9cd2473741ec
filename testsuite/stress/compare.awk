# Reads the stress program's truth, then the folded paths of `counter`, and prints what is wrong.
BEGIN { roots = "^(main|thread_main|fiber_main|say_last_words|on_signal)$" }

NR == FNR {
    if ($1 == counter) {
        least[$2] = $3
        most[$2] = $4
    }
    next
}

{
    amount = $NF
    sub(/ [0-9]+$/, "")
    depth = split($0, frame, ";")
    while (counter != "CALL_COUNT" && depth && frame[depth] !~ /^counted_/)
        depth--
    if (!(frame[depth] in least))
        next
    got[frame[depth]] += amount
    # A signal can interrupt a module's start-up code, which has no unwind tables, or the middle
    # of swapcontext, whose tables are wrong there.
    is_excused = /^\[gap\];[a-z_]+\.so[.0-9]*\+0x.*\[signal\]/ || /swapcontext;\[signal\]/
    # Paths of calls do not show what a signal interrupted.
    is_excused = is_excused || (counter == "CALL_COUNT" && /^\[gap\];(.*;)?on_signal;/)
    if (!is_excused && (frame[1] !~ roots || /\[gap\]/))
        print counter ": a broken path: " $0
}

END {
    for (name in least) {
        functions++
        if (got[name] < least[name] || got[name] > most[name])
            printf "%s of %s: %d, not %d to %d\n", counter, name, got[name], least[name], most[name]
    }
    if (!functions)
        print "the program printed no truth for " counter
}
