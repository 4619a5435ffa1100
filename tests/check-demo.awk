# Reads what `make demo` printed, and fails unless each program reached its mark.
{ print }
/: lanekit .* on / { programs++ }
/ accuracy / { accuracy = $NF }
/ AUC / { auc = $(NF - 2) }
/ in validation / { validation[++validated] = $NF }
/^  saved and loaded / { loaded = 1 }
/^word2vec: / { word2vec = 1 }
word2vec && /^  epoch [0-9]+: loss [0-9]+$/ { loss[++epochs] = $NF }
/^  [a-z]+: [a-z]+ \(/ { neighbours++ }
/ is to: [a-z]+ \(/ { analogies++ }

function need(holds, mark) {
    if (!holds) {
        print "the demo needs " mark
        failed = 1
    }
}

END {
    need(programs == 3, "three programs")
    need(accuracy + 0 >= 0.96, "accuracy 0.96")
    need(auc + 0 >= 0.95, "AUC 0.95")
    need(validation[validated] < 0.7 * validation[1], "the FFM's validation loss to fall by 30%")
    need(loaded, "an FFM that was saved and loaded")
    need(loss[epochs] > 0 && loss[epochs] < 0.7 * loss[1], "word2vec's loss to fall by 30%")
    need(neighbours && analogies, "neighbours and an analogy")
    exit failed
}
