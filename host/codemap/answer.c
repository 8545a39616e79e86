#include "codemap/answer.h"

void answer_add(CodeAnswer *answer, Occupant occupant)
{
    for (guint i = 0; i < answer->count; i++) {
        const Occupant *other = &answer->candidates[i];
        if (other->kind == occupant.kind && other->source == occupant.source &&
            other->method == occupant.method)
            return;
    }
    if (answer->count < CANDIDATE_MAX)
        answer->candidates[answer->count++] = occupant;
    else
        answer->candidates[CANDIDATE_MAX - 1] = (Occupant){.kind = OCCUPANT_UNKNOWN};
}
