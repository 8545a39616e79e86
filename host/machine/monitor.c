#include "machine/monitor.h"

#include <errno.h>
#include <jansson.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PATIENCE_MILLISECONDS = 2000
};

static void send_request(Monitor *monitor, json_t *request)
{
    g_autofree char *text = json_dumps(request, JSON_COMPACT);

    if (send(monitor->socket, text, strlen(text), MSG_NOSIGNAL | MSG_DONTWAIT) > 0)
        monitor->replies_due++;
    json_decref(request);
}

void monitor_tell(Monitor *monitor, const char *command)
{
    send_request(monitor, json_pack("{ss}", "execute", command));
}

Monitor *monitor_new(int socket, bool start)
{
    Monitor *monitor = g_new0(Monitor, 1);

    monitor->socket = socket;
    monitor->unread = g_string_new(NULL);
    monitor->replies = g_string_new(NULL);
    monitor_tell(monitor, "qmp_capabilities");
    if (start)
        monitor_tell(monitor, "cont");
    return monitor;
}

void monitor_free(Monitor *monitor)
{
    close(monitor->socket);
    g_string_free(monitor->unread, TRUE);
    g_string_free(monitor->replies, TRUE);
    g_free(monitor);
}

static const char *text_member(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));

    return text ? text : "";
}

static void take_message(Monitor *monitor, const json_t *message)
{
    const char *event = text_member(message, "event");

    if (json_object_get(message, "return") || json_object_get(message, "error")) {
        monitor->was_greeted = true;
        monitor->replies_due--;
        g_string_append(monitor->replies, text_member(message, "return"));
    } else if (g_str_equal(event, "RESUME") || g_str_equal(event, "STOP")) {
        monitor->is_running = g_str_equal(event, "RESUME");
    } else if (g_str_equal(event, "SHUTDOWN") && !monitor->has_shut_down) {
        const char *reason = text_member(json_object_get(message, "data"), "reason");

        monitor->has_shut_down = true;
        monitor->was_reset = g_str_equal(reason, "guest-reset");
        monitor->was_signalled = g_str_equal(reason, "host-signal");
    }
}

void monitor_receive(Monitor *monitor)
{
    char bytes[4096];
    ssize_t count;

    while ((count = recv(monitor->socket, bytes, sizeof bytes, MSG_DONTWAIT)) > 0)
        g_string_append_len(monitor->unread, bytes, count);
    if (count == 0 || (errno != EAGAIN && errno != EINTR))
        monitor->is_closed = true;

    for (const char *end; (end = memchr(monitor->unread->str, '\n', monitor->unread->len));) {
        gssize length = end + 1 - monitor->unread->str;
        json_t *message = json_loadb(monitor->unread->str, (size_t)length, 0, NULL);

        take_message(monitor, message);
        json_decref(message);
        g_string_erase(monitor->unread, 0, length);
    }
}

char *monitor_ask(Monitor *monitor, const char *format, ...)
{
    struct pollfd answer = {monitor->socket, POLLIN, 0};
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *lines = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_auto(GStrv) commands = g_strsplit(lines, "\n", -1);
    for (char **command = commands; *command; command++)
        send_request(monitor, json_pack("{sss{ss}}", "execute", "human-monitor-command",
                                        "arguments", "command-line", *command));
    g_string_truncate(monitor->replies, 0);
    while (monitor->replies_due > 0 && !monitor->is_closed &&
           poll(&answer, 1, PATIENCE_MILLISECONDS) > 0)
        monitor_receive(monitor);
    return g_strdup(monitor->replies_due == 0 ? monitor->replies->str : "");
}

gint64 monitor_number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found ? g_ascii_strtoll(found + strlen(label), NULL, 16) : -1;
}
