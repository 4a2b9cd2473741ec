# Reads a figure's values in order, and prints its line of the table.
function brief(value) { return sprintf(value >= 100 ? "%.0f" : value >= 10 ? "%.1f" : "%.2f", value) }
function meets(value) { return goal[1] == "<=" ? value <= goal[2] + 0 : value >= goal[2] + 0 }

NF { sorted[++count] = $1 }

END {
    if (!count) {
        printf "  %-48s %9s\n", label, "failed"
        exit
    }
    median = (sorted[int((count + 1) / 2)] + sorted[int(count / 2) + 1]) / 2
    if (split(target, goal))
        target = sprintf("%-8s %s", target,
                         meets(median) != meets(best) ? "unclear" : meets(median) ? "met" : "MISSED")
    printf "  %-48s %9s %17s %9s  %s\n", label, brief(median) unit,
           brief(sorted[1]) " - " brief(sorted[count]), brief(best) unit, target
}
