# Reads what `make demo` printed, and fails unless each program reached its mark.
{ print }
/: lanekit .* on / { programs++ }
/ accuracy / { accuracy = $NF }
/ AUC / { auc = $(NF - 2) }
/^  [a-z]+: [a-z]+ \(/ { neighbours++ }
END {
    if (programs != 3 || accuracy + 0 < 0.96 || auc + 0 < 0.95 || neighbours + 0 == 0) {
        print "the demo needs three programs, accuracy 0.96, AUC 0.95 and some neighbours"
        exit 1
    }
}
