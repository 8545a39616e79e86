#include "capture/packet.h"

char *packet_text(Packet *packet, guint32 *length)
{
    guint32 count = packet_number(packet);

    if (count > (gsize)(packet->end - packet->next))
        count = packet_reject(packet);

    char *text = g_malloc0(count + 1);
    for (guint32 i = 0; i < count; i++)
        text[i] = (char)packet_number(packet);
    if (length)
        *length = count;
    return text;
}

void packet_words(Packet *packet, void *words, gsize size)
{
    for (gsize i = 0; i < size / sizeof(guint32); i++)
        ((guint32 *)words)[i] = packet_has_more(packet) ? packet_number(packet) : 0;
}

void packet_wide_words(Packet *packet, void *words, gsize size)
{
    for (gsize i = 0; i < size / sizeof(guint64); i++)
        ((guint64 *)words)[i] = packet_has_more(packet) ? packet_wide_number(packet) : 0;
}
