#include "support/installed.h"

#include "support/messages.h"

char *installed_path(const char *name)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *self = g_file_read_link("/proc/self/exe", &error);

    if (!self)
        fail("cannot find where pcsamp is installed: %s; mount /proc", error->message);

    g_autofree char *path = g_build_filename(self, "../../lib/pcsampler", name, NULL);
    return g_canonicalize_filename(path, NULL);
}
