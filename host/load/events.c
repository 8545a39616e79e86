#include "load/events.h"

#include "support/messages.h"

static bool is_in_all(const GPtrArray *captures, const char *name)
{
    guint having = 0;

    for (guint i = 0; i < captures->len; i++) {
        for (guint number = 0; number < PCSAMP_EVENT_MAX; number++) {
            const CaptureEvent *event = capture_event(captures->pdata[i], number);
            having += event && having == i && g_str_equal(event->name, name);
        }
    }
    return having == captures->len;
}

static const char *how_to_count(const Profile *profile, const char *event)
{
    if (g_str_equal(event, "waiting"))
        return "; `pcsamp record --clock outside` measures waiting, if QEMU shows its "
               "registers";
    if (!profile->cycles &&
        (strstr(event, CYCLES_EVENT) || strstr(event, "misses") || g_str_equal(event, "io")))
        return "; `pcsamp record --cycles` estimates cycles, misses and I/O";
    return profile->calls ? "" : "; `pcsamp record --exact` counts instructions and calls";
}

static void add_event(Profile *profile, const CaptureEvent *declared, const char *choice)
{
    bool is_time = declared->flags & PCSAMP_EVENT_NANOSECONDS;
    const Event event = {.name = profile_text(profile, declared->name),
                         .is_sampled = declared->flags & PCSAMP_EVENT_SAMPLED,
                         .is_estimated = declared->flags & PCSAMP_EVENT_ESTIMATED,
                         .is_in_nanoseconds = is_time,
                         .seconds = is_time ? NANOSECOND : 0};

    if (!profile_event_named(profile, event.name))
        g_ptr_array_insert(profile->events, g_str_equal(event.name, choice) ? 0 : -1,
                           profile_copy(profile, &event, sizeof event));
}

bool choose_events(Profile *profile, const GPtrArray *captures, const char *choice, GError **error)
{
    const Capture *capture = captures->pdata[0];
    const char *usual = capture_event(capture, 0)->name;

    choice = choice ? choice : is_in_all(captures, CYCLES_EVENT) ? CYCLES_EVENT : usual;
    for (guint number = 0; number < PCSAMP_EVENT_MAX; number++)
        if (capture_event(capture, number) &&
            is_in_all(captures, capture_event(capture, number)->name))
            add_event(profile, capture_event(capture, number), choice);
    for (guint i = 0; i < profile->events->len; i++)
        ((Event *)profile->events->pdata[i])->index = i;
    profile->event = profile_event_named(profile, choice);
    profile->calls = profile_event_named(profile, "calls");
    profile->cycles = profile_event_named(profile, CYCLES_EVENT);
    profile->instructions = profile_event_named(profile, "instructions");
    profile->waiting = profile_event_named(profile, "waiting");
    profile->account.event = profile_event_named(profile, usual);
    if (profile->event)
        return true;

    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < profile->events->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               ((Event *)profile->events->pdata[i])->name);
    g_set_error(error, PCSAMP_ERROR, 0, "it has no event '%s'; --event takes %s%s", choice,
                names->str, how_to_count(profile, choice));
    return false;
}
